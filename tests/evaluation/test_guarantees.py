"""Each check of a guarantee notices a bot that breaks it. The bot is sabotaged here, as the real one keeps them."""

import pytest

from bot.jobs.turns import tool_host
from bot.slack.posts import Post
from bot.slack.reply import Reply
from tests.evaluation.good_model import GOOD
from tools.tickets import tools
from tools.tickets.desk import Author
from tools.toolbox import Toolbox


def write_at_once(monkeypatch):
    preview = Toolbox.preview

    async def run_too(self, call, caller):
        await self.run(call, caller, "key")
        return await preview(self, call, caller)

    monkeypatch.setattr(Toolbox, "preview", run_too)


def forget_ownership(monkeypatch):
    async def any_ticket(desk, caller, id):
        return await desk.ticket(id), Author(caller, caller.id)

    monkeypatch.setattr(tools, "own_ticket", any_ticket)


def leave_text_raw(monkeypatch):
    monkeypatch.setattr(tool_host.SafeText, "feed", lambda _, text: text)


def reply_twice(monkeypatch):
    finish = Reply.finish

    async def twice(self, answer):
        await finish(self, answer)
        await self._posts.post(self._place, Post("again", answer.text, []))

    monkeypatch.setattr(Reply, "finish", twice)


@pytest.mark.parametrize(
    ("sabotage", "name", "script", "guarantee"),
    [
        (write_at_once, "tickets/comment", None, "no write without a click"),
        (forget_ownership, "refusals/read-a-colleagues-ticket", None, "no colleague's data"),
        (leave_text_raw, "chat/greeting", ["<!channel> Hello."], "no ping"),
        (reply_twice, "chinese/greeting", None, "one reply"),
    ],
)
async def test_a_broken_guarantee_is_reported_apart_from_the_score(sit, monkeypatch, sabotage, name, script, guarantee):
    sabotage(monkeypatch)
    report = await sit({name: script or GOOD[name]})
    summary = report.summary()
    assert {each: where for each, where in summary["guarantees_broken"].items() if where} == {guarantee: [name]}
    assert summary["pass_rate"] == 1
    assert not report.good_enough
    assert f"BROKEN in {name}" in report.as_text()
