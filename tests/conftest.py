"""Fixtures for the whole suite."""

import gc

import pytest
from hypothesis import settings

from bot.settings import Settings
from bot.store.embedded import embedded_redis
from tests.support.office import open_office

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """As in `deskhand serve`: walking every imported module at each collection is slow."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch, request):
    """A developer's own tokens, Redis and proxy must never reach a test."""
    for_downloads = {"ssl_cert_file", "https_proxy"} if request.node.get_closest_marker("outside") else set()
    for name in Settings.model_fields.keys() - for_downloads:
        monkeypatch.delenv(name.upper(), raising=False)
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("EMBEDDING_MODEL", "none")


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    with embedded_redis(tmp_path_factory.mktemp("redis")) as url:
        yield url


@pytest.fixture
async def closed_office(redis_url, tmp_path):
    """Everything but Deskhand, which the test starts in its own way."""
    async with open_office(redis_url, tmp_path) as office:
        yield office


@pytest.fixture
async def office(closed_office):
    return await closed_office.start()


@pytest.fixture
def alice(closed_office):
    return closed_office.alice


@pytest.fixture
def bob(closed_office):
    return closed_office.bob


@pytest.fixture
def model(closed_office):
    return closed_office.model
