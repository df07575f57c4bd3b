"""The built-in desk as IT staff see it: a live card per ticket, and the tools behind its buttons."""

from dataclasses import dataclass

from redis.asyncio import Redis

from bot.jobs.desk.staff import Staff
from bot.slack import blocks
from bot.slack.buttons import press, status_of
from bot.slack.posts import Post
from bot.slack.words import Words
from tools.registry import Caller, Key, ToolError, tool
from tools.tickets.builtin import BuiltinDesk, StaffView
from tools.tickets.tools import Text
from tools.tickets.watches import Watches


@dataclass(frozen=True)
class TicketBoard:
    redis: Redis
    desk: BuiltinDesk
    staff: Staff
    watches: Watches

    async def refresh(self) -> None:
        """Each channel has its own cursor from the start, so tickets filed before it was set appear too."""
        key = f"deskhand:desk:shown:{self.staff.channel}"
        changed = await self.desk.changed_after(int(await self.redis.get(key) or 0), most=50)
        if changed and await self.staff.reachable():
            for id, write in changed:
                if (view := await self.desk.for_staff(id)) and (view.ticket.open or await self.staff.tried(id)):
                    await self._show(view)
                await self.redis.set(key, write)

    async def _show(self, view: StaffView) -> None:
        words = self.staff.words
        request, *comments = await self.desk.comments(view.ticket)
        card = await self.staff.show(_card(view, request.text, words))
        for comment in comments:
            heading = words("staff.commented" if comment.own else "staff.replied", name=comment.author)
            post = Post(comment.id, heading, [blocks.context(heading), *blocks.sections(comment.text)])
            await self.staff.show(post, card, update=False)


def _card(view: StaffView, request: str, words: Words) -> Post:
    ticket = view.ticket
    facts = [words("staff.from", name=view.requester), status_of(words, ticket.status)]
    facts += [words("staff.taken", name=view.assignee)] if view.assignee else []
    actions = ["staff_take", "staff_reply", "staff_resolve"] if ticket.open else ["staff_reply", "staff_reopen"]
    title = f"{ticket.id} · {ticket.title}"
    buttons = blocks.actions(*(press(words, action, ticket.id) for action in actions))
    return Post(
        ticket.id, title, [blocks.header(title), blocks.context(" · ".join(facts)), *blocks.sections(request), buttons]
    )


async def _write(board: TicketBoard, caller: Caller, key: Key, id: str, text: str = "", **fields: str) -> bool:
    await board.staff.require(caller)
    if (ticket := await board.desk.ticket(id)) is None:
        raise ToolError("not_found", "There is no such ticket.", "no_such_ticket")
    await board.watches.resume(ticket, *ticket.owners)
    await board.desk.write_as_staff(ticket, caller, key, text, **fields)
    return True


async def _written(board: TicketBoard, key: Key, ticket_id: str) -> bool | None:
    ticket = await board.desk.ticket(ticket_id)
    return (ticket and await board.desk.written(ticket, key)) or None


@tool(look_up=_written)
async def staff_take(board: TicketBoard, caller: Caller, key: Key, ticket_id: str) -> bool:
    return await _write(board, caller, key, ticket_id, status="in progress", assignee=caller.name)


@tool(look_up=_written)
async def staff_reply(board: TicketBoard, caller: Caller, key: Key, ticket_id: str, reply: Text) -> bool:
    return await _write(board, caller, key, ticket_id, reply)


@tool(look_up=_written)
async def staff_resolve(board: TicketBoard, caller: Caller, key: Key, ticket_id: str) -> bool:
    return await _write(board, caller, key, ticket_id, status="closed")


@tool(look_up=_written)
async def staff_reopen(board: TicketBoard, caller: Caller, key: Key, ticket_id: str) -> bool:
    return await _write(board, caller, key, ticket_id, status="open")


BOARD_TOOLS = [staff_take, staff_reply, staff_resolve, staff_reopen]
