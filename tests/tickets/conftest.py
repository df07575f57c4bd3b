"""The ticket system that a test names with `@on(...)`."""

from contextlib import AsyncExitStack

import pytest
from redis.asyncio import Redis

from tests.tickets.systems.bench import Bench
from tests.tickets.systems.builtin import Builtin
from tests.tickets.systems.jira import Jira
from tests.tickets.systems.rt import RequestTracker
from tests.tickets.systems.rt_server import running_rt
from tests.tickets.systems.servicenow import ServiceNow
from tests.tickets.systems.zendesk import Zendesk
from tools import http
from tools.tickets import window


@pytest.fixture(scope="session")
def rt_server(tmp_path_factory):
    with running_rt(tmp_path_factory.mktemp("rt")) as server:
        yield server


@pytest.fixture
async def system(request, monkeypatch, redis_url):
    monkeypatch.setattr(http, "READ_PAUSES", (0.001,))
    systems = {"builtin": lambda: Builtin(redis_url), "jira": Jira, "zendesk": Zendesk, "servicenow": ServiceNow}
    systems["rt"] = lambda: RequestTracker(request.getfixturevalue("rt_server"))
    async with systems[request.param]() as running:
        yield running


@pytest.fixture
async def bench(system, redis_url):
    async with AsyncExitStack() as stack:
        redis = await stack.enter_async_context(Redis.from_url(redis_url, decode_responses=True))
        await redis.flushall()
        yield await Bench(stack, system, redis).connect()


@pytest.fixture
def exact_stamps(monkeypatch):
    """Spares a test the second for which a change is reported again."""
    monkeypatch.setattr(window, "STAMP_SECONDS", 0)
