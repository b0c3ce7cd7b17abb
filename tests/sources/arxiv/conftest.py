import time

import pytest

from tests.sources.arxiv.loopback import serve


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: folder)
    return folder


class Clock:
    """Lets the client's pauses be measured without being sat through."""

    def __init__(self):
        self.slept = 0.0

    def time(self):
        return time.time() + self.slept

    def sleep(self, seconds):
        self.slept += seconds


@pytest.fixture
def arxiv(monkeypatch):
    clock = Clock()
    monkeypatch.setattr("sources.arxiv.client.time", clock)
    monkeypatch.delenv("S2_API_KEY", raising=False)
    with serve(clock) as server:
        yield server
