"""The questions that we ask Confluence Cloud, and the parts of its answers that we rely on."""

from collections.abc import Sequence
from typing import Annotated, Any, Generic, TypeVar

from pydantic import AliasPath, BaseModel, Field, ValidationError

from tools.http import Http, HttpError, Params, Reply

V2 = "/wiki/api/v2"
LIMIT = 250
REFUSED = (400, 403, 404)
Id = Annotated[str, Field(pattern=r"^\d+$")]
Row = TypeVar("Row", bound=BaseModel)


class Space(BaseModel):
    id: Id
    key: str
    status: str
    alias: str | None = Field(None, validation_alias="currentActiveAlias")


class Grant(BaseModel):
    holder_type: str = Field("", validation_alias=AliasPath("principal", "type"))
    holder: str = Field("", validation_alias=AliasPath("principal", "id"))
    operation: str = Field("", validation_alias=AliasPath("operation", "key"))
    target: str = Field("", validation_alias=AliasPath("operation", "targetType"))


class Page(BaseModel, frozen=True):
    id: Id
    status: str
    title: str
    parent: Id | None = Field(None, validation_alias="parentId")
    version: int = Field(validation_alias=AliasPath("version", "number"))
    subtype: str | None = None
    path: str = Field(validation_alias=AliasPath("_links", "webui"), pattern="^/")


class Body(BaseModel):
    id: Id
    storage: str = Field("", validation_alias=AliasPath("body", "storage", "value"))


class Ancestor(BaseModel):
    id: Id


class Restriction(BaseModel):
    """Both lists are required: one that Confluence left unexpanded must not read as empty."""

    users: list[Any] = Field(validation_alias=AliasPath("restrictions", "user", "results"))
    groups: list[Any] = Field(validation_alias=AliasPath("restrictions", "group", "results"))
    user_count: int = Field(0, validation_alias=AliasPath("restrictions", "user", "size"))
    group_count: int = Field(0, validation_alias=AliasPath("restrictions", "group", "size"))


class Rows(BaseModel, Generic[Row]):
    results: list[Row]
    next: str | None = Field(None, validation_alias=AliasPath("_links", "next"))


class Api:
    def __init__(self, http: Http) -> None:
        self._http = http

    async def space(self, key: str) -> Space | None:
        spaces = await self._all(Rows[Space], "/spaces", {"keys": key})
        named = (space for space in spaces if key.lower() in (space.key.lower(), (space.alias or "").lower()))
        return next((space for space in named if space.status == "current"), None)

    async def readers(self, space: Space) -> set[str]:
        """The ids of the groups and roles that may view the space. Empty if Confluence will not say."""
        try:
            grants = await self._all(Rows[Grant], f"/spaces/{space.id}/permissions", {})
        except HttpError as error:
            if error.status in REFUSED:
                return set()
            raise
        viewing = (grant for grant in grants if (grant.operation, grant.target) == ("read", "space"))
        return {grant.holder for grant in viewing if grant.holder_type in ("group", "role")}

    async def pages(self, space: Space) -> list[Page]:
        # Without `status`, archived pages come too. By id, an edit during the listing moves nothing.
        pages = await self._all(Rows[Page], f"/spaces/{space.id}/pages", {"status": "current", "sort": "id"})
        return [page for page in pages if page.status == "current"]

    async def bodies(self, pages: Sequence[Page]) -> dict[str, str]:
        wanted = {"id": ",".join(page.id for page in pages), "status": "current", "body-format": "storage"}
        return {body.id: body.storage for body in await self._all(Rows[Body], "/pages", wanted)}

    async def ancestors(self, page: Page) -> list[str] | None:
        """Pages, folders and whiteboards alike. None unless it is surely all of them."""
        above = await self._if_told(Rows[Ancestor], f"{V2}/pages/{page.id}/ancestors", {"limit": LIMIT})
        if above is None or above.next or len(above.results) >= LIMIT:
            return None
        ids = [ancestor.id for ancestor in above.results]
        return ids if page.parent is None or page.parent in ids else None

    async def is_restricted(self, id: str) -> bool | None:
        """By a restriction of its own: inherited ones do not show here. None if Confluence will not say."""
        path = f"/wiki/rest/api/content/{id}/restriction/byOperation/read"
        told = await self._if_told(Restriction, path, {"expand": "restrictions.user,restrictions.group"})
        return None if told is None else any((told.users, told.groups, told.user_count, told.group_count))

    async def _if_told(self, form: type[Row], path: str, params: Params) -> Row | None:
        try:
            return form.model_validate(await self._http.get(path, params))
        except ValidationError:
            return None
        except HttpError as error:
            if error.status in REFUSED:
                return None
            raise

    async def _all(self, form: type[Rows[Row]], path: str, params: Params) -> list[Row]:
        def following(reply: Reply) -> str | None:
            return form.model_validate(reply.body).next or reply.next_link

        pages = self._http.pages(V2 + path, {**params, "limit": LIMIT}, following=following)
        return [row async for page in pages for row in form.model_validate(page).results]
