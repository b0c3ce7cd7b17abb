from functools import cache

import pytest

import interleave
from tests.exports.runs import render, write_run


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    return render(write_run(tmp_path_factory.mktemp("run")))


@pytest.fixture(scope="session")
def exported(run, tmp_path_factory):
    """Gives the folder of an export of `run`, which a test must not change."""

    @cache
    def export(name, **options):
        out = tmp_path_factory.mktemp(name) / "my export 图"
        interleave.export(run, name, out, **options)
        return out

    return export
