import pytest

from interleave.models.server import client
from tests.calls.provider import provider


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.002)


@pytest.fixture
def server():
    with provider() as made:
        yield made


@pytest.fixture
def second_server():
    with provider() as made:
        yield made
