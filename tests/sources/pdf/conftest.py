import pytest

import sources


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")


@pytest.fixture
def read():
    def read(location, **settings):
        settings = sources.SourceSettings(kind="pdf", location=str(location), **settings)
        return list(sources.read(settings))

    return read
