"""The vendors' stand-ins, with no pause between retries."""

import pytest

from tests.sources.confluence import ConfluenceSite
from tests.sources.guide import HelpCenter


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("tools.http.READ_PAUSES", (0, 0))


@pytest.fixture
async def wiki():
    async with ConfluenceSite().serving() as site:
        yield site


@pytest.fixture
async def guide():
    async with HelpCenter().serving() as site:
        yield site
