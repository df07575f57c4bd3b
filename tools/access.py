"""Access requests: the catalogue of applications, and the tool that files a request."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from tools.registry import Caller, Key, Preview, Tool, ToolError, tool
from tools.tickets.desk import Desk
from tools.tickets.tools import Receipt, create_ticket
from tools.tickets.watches import Watches
from tools.toolbox import Reason, Toolbox


class Application(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    name: Annotated[str, Field(min_length=1, max_length=100)]
    description: str = ""
    approvers: Annotated[str, Field(pattern=r"^[CG][A-Z0-9]+$")]
    action: str = "grant_access"
    arguments: dict[str, Any] = {}

    def call(self, toolbox: Toolbox, reason: str) -> dict[str, Any]:
        """The action's arguments: the catalogue's own, and the application and reason if it takes them."""
        takes = toolbox.parameters(self.action)
        return {
            name: value for name, value in (("application", self.name), ("reason", reason)) if name in takes
        } | self.arguments


class Catalogue(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    application: list[Application] = []

    def get(self, name: str) -> Application | None:
        return next((each for each in self.application if each.name.casefold() == name.casefold()), None)


@tool()
def grant_access(application: str) -> dict[str, str]:
    """What approval runs when the catalogue names no action: IT grants it by hand, from the ticket."""
    return {"outcome": "approved"}


def request_tool(catalogue: Catalogue) -> Tool:
    listed = ", ".join(f"{a.name} ({a.description})" if a.description else a.name for a in catalogue.application)

    def preview(application: str) -> Preview:
        if (found := catalogue.get(application)) is None:
            raise ToolError("not_found", "That application is not in the catalogue. Offer an ordinary ticket.")
        return Preview(subject=found.name, arguments={"application": found.name})

    async def request_access(
        caller: Caller, desk: Desk, watches: Watches, key: Key, application: str, reason: Reason
    ) -> Receipt:
        preview(application)
        filed: Receipt = await create_ticket.function(caller, desk, watches, key, f"Access to {application}", reason)
        return filed

    request_access.__doc__ = (
        f"Propose asking for access to an application, which someone must approve. One of: {listed}."
    )
    return tool(shareable=True, links=True, preview=preview, look_up=create_ticket.look_up)(request_access)
