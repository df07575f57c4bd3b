"""Commands that share a write to Redis still have each their own reply and fate."""

import asyncio
from uuid import uuid4

import pytest
from redis import exceptions

from bot.settings import Settings
from bot.store.connection import open_store
from tests.support.relay import Relay


@pytest.fixture
async def relay(redis_url):
    async with Relay(redis_url) as relay:
        yield relay


@pytest.fixture
async def redis(relay):
    async with open_store(Settings.model_construct(redis_url=f"{relay.url}?max_connections=1")) as store:
        yield store.redis


@pytest.fixture
async def key(redis):
    yield (key := uuid4().hex)
    await redis.delete(key)


async def test_commands_made_together_cost_redis_one_read_and_keep_their_order(redis, key):
    before = (await redis.info("stats"))["total_reads_processed"]
    assert await asyncio.gather(*(redis.incr(key) for _ in range(100))) == list(range(1, 101))
    assert (await redis.info("stats"))["total_reads_processed"] - before < 10


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (("HGET", "KEY", "field"), exceptions.ResponseError),
        (("SET", "KEY", None), exceptions.DataError),
        (("SET", "KEY", "half a pair \ud83d"), UnicodeEncodeError),
    ],
)
async def test_a_bad_command_fails_alone(redis, key, words, error):
    bad = redis.execute_command(*(key if word == "KEY" else word for word in words))
    first, failure, last = await asyncio.gather(redis.incr(key), bad, redis.incr(key), return_exceptions=True)
    assert (first, type(failure), last) == (1, error, 2)


async def test_a_script_that_redis_has_forgotten_is_sent_again_for_each_caller(redis):
    script = redis.register_script(f"return ARGV[1] -- {uuid4()}")
    assert await asyncio.gather(*(script([], [word]) for word in "abc")) == ["a", "b", "c"]


async def test_an_unreadable_reply_gives_nobody_the_reply_of_another(redis, key):
    asked = redis.echo("first"), redis.echo(b"\xff"), redis.echo("last")
    first, unreadable, last = await asyncio.gather(*asked, return_exceptions=True)
    assert (first, type(unreadable)) == ("first", UnicodeDecodeError)
    assert last == "last" or isinstance(last, exceptions.ConnectionError)
    assert await redis.echo("next") == "next"


async def test_a_caller_who_gives_up_after_the_write_disturbs_no_other(redis, key):
    slow, other = asyncio.create_task(redis.blpop([key], 0.3)), asyncio.create_task(redis.echo("mine"))
    await asyncio.sleep(0.1)
    slow.cancel()
    assert await other == "mine"
    assert slow.cancelled()


async def test_a_write_given_up_while_it_waits_for_a_connection_is_never_sent(redis, key):
    held = await redis.connection_pool.get_connection()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(redis.set(key, "late"), 0.05)
    await redis.connection_pool.release(held)
    assert [await redis.get(key), await redis.get(key)] == [None, None]


async def test_a_lost_connection_fails_all_who_wait_and_the_next_command_works(redis, relay, key):
    waiting = asyncio.gather(redis.blpop([key], 5), redis.echo("behind"), return_exceptions=True)
    await asyncio.sleep(0.1)
    relay.cut()
    assert [type(each) for each in await waiting] == [exceptions.ConnectionError] * 2
    relay.up = True
    assert await redis.echo("back") == "back"


async def test_closing_leaves_no_caller_waiting(redis, key):
    sent = asyncio.create_task(redis.blpop([key], 5))
    await asyncio.sleep(0.1)
    ends = await asyncio.gather(sent, redis.ping(), redis.aclose(), return_exceptions=True)
    assert [type(each) for each in ends[:2]] == [exceptions.ConnectionError] * 2
