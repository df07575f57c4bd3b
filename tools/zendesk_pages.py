"""How Zendesk pages a list, in Support and Guide alike."""

from collections.abc import AsyncIterator
from typing import Any

from pydantic import BaseModel

from tools.http import Http, HttpError, Params, Reply

PAGE = 100


class _Cursor(BaseModel):
    has_more: bool
    after_cursor: str | None = None


class _Paged(BaseModel):
    meta: _Cursor | None = None
    next_page: str | None = None


def pages(http: Http, path: str, params: Params | None = None) -> AsyncIterator[Any]:
    return http.pages(path, {**(params or {}), "page[size]": PAGE}, following=_following)


def _following(reply: Reply) -> str | Params | None:
    """`links.next` is filled on the last page too. An endpoint without cursors answers with `next_page`."""
    page = _Paged.model_validate(reply.body)
    if not page.meta:
        return page.next_page
    if not page.meta.has_more:
        return None
    if not page.meta.after_cursor:
        raise HttpError("it has more pages, but gave no way to them")
    return {"page[after]": page.meta.after_cursor}
