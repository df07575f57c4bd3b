"""ServiceNow's Table API, whose queries fail open: a condition that it does not accept is dropped without a word."""

from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from tools.http import Http, HttpError, Params

API = "/api/now/table"
PAGE = 100
STRAYS_ALLOWED = 500


@dataclass(frozen=True)
class Row:
    """A column that is unknown, or that the account may not read, is simply left out. Here it reads as empty."""

    columns: Mapping[str, Mapping[str, str | None]]

    def __getitem__(self, name: str) -> str:
        return self.columns.get(name, {}).get("value") or ""

    def shown(self, name: str) -> str:
        return self.columns.get(name, {}).get("display_value") or ""


@dataclass(frozen=True)
class Table:
    """Columns are always named, because by default a reply holds the work notes."""

    http: Http
    name: str

    async def rows(self, query: str, columns: str, fits: Callable[[Row], bool]) -> AsyncIterator[Row]:
        """`fits` repeats the query's conditions. Access rules apply after paging, so a page may be empty."""
        params, strays = {**_asking(columns), "sysparm_query": query, "sysparm_limit": PAGE}, 0
        async for page in self.http.pages(f"{API}/{self.name}", params, following=lambda reply: reply.next_link):
            for row in map(Row, page["result"]):
                if fits(row):
                    yield row
                elif (strays := strays + 1) > STRAYS_ALLOWED:
                    raise HttpError(f"it ignores a condition on {self.name}, which the account may not query")

    async def row(self, sys_id: str, columns: str) -> Row | None:
        found = await self.http.find(f"{API}/{self.name}/{sys_id}", _asking(columns))
        return Row(found["result"]) if found else None

    async def sample(self, query: str, columns: str) -> list[Row]:
        params = {**_asking(columns), "sysparm_query": query, "sysparm_limit": 10}
        return [Row(row) for row in (await self.http.get(f"{API}/{self.name}", params))["result"]]

    async def insert(self, values: Mapping[str, Any], columns: str) -> Row:
        return Row((await self.http.write("POST", f"{API}/{self.name}", values, _asking(columns))).body["result"])

    async def update(self, sys_id: str, values: Mapping[str, Any]) -> None:
        await self.http.write("PATCH", f"{API}/{self.name}/{sys_id}", values, _asking("sys_id"))


def _asking(columns: str) -> Params:
    return {"sysparm_fields": columns, "sysparm_display_value": "all", "sysparm_exclude_reference_link": "true"}
