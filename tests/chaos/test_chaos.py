"""The short form of `make chaos`."""

import shutil

import pytest

from tests.chaos.rigged import REMOVALS
from tests.chaos.steps import SCENES, kill_at_each_step
from tests.chaos.storm import SHORT, storm

pytestmark = [pytest.mark.outside, pytest.mark.timeout(240)]


@pytest.mark.parametrize("server", [None, "redis-server"], ids=["embedded", "redis-server"])
async def test_a_storm_breaks_no_guarantee(server):
    assert server is None or shutil.which(server), "Install redis-server."
    verdict, struck = await storm(1, SHORT, server=server)
    assert not verdict.broken
    assert verdict.seen["messages"] >= SHORT.messages
    assert verdict.seen["confirmations"] >= SHORT.confirmations
    assert all(struck[blow] for blow in ("worker killed", "receiver killed", "worker paused", "redis killed"))


async def test_a_kill_at_any_step_of_a_turn_is_put_right():
    verdict, halted, _ = await kill_at_each_step(SCENES["streamed answer with a card"])
    assert not verdict.broken
    assert {"after chat.startStream", "after chat.postMessage", "after chat.stopStream"} <= set(halted)


async def test_a_kill_at_any_step_of_a_confirmation_writes_once():
    verdict, halted, _ = await kill_at_each_step(SCENES["confirmed comment"])
    assert not verdict.broken
    assert {"before PUT", "after PUT", "before chat.update"} <= set(halted)


async def test_the_checker_catches_guarantees_that_are_removed():
    removed = "seen_markers", "clicker_check", "key_look_up", "move_to_dm"
    verdict, _ = await storm(1, SHORT, patience=5, chaos_without=" ".join(removed))
    assert {REMOVALS[name][1] for name in removed} <= verdict.broken.keys()
