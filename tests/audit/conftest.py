import os
import shutil

import pytest

from bench.audit.runs import write_run
from tests.audit.helpers import outcomes


@pytest.fixture(scope="session")
def _made(tmp_path_factory):
    return write_run(tmp_path_factory.mktemp("made"), outcomes(), size=8, min_acceptance=0.75)


@pytest.fixture
def run(_made, tmp_path):
    """A batch of four chains of each source, from 30 and 10, and three gate rejects."""
    return shutil.copytree(_made, tmp_path / "the run 一")


@pytest.fixture(scope="module")
def browser():
    from bench.audit.browser import CHROMIUM, chromium  # The other tests need no Playwright.

    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on the PATH")
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser, monkeypatch):
    """Fails its test on a script's error, or on anything that the page's policy had to block."""
    errors = []
    monkeypatch.setattr("interleave.audit.views.GLANCE_MILLISECONDS", 0)
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(20_000)
        context.on("weberror", lambda raised: errors.append(raised.error))
        context.on("console", lambda said: "Policy" in said.text and errors.append(said.text))
        yield context.new_page()
    assert not errors
