"""The tools that the settings call for: Deskhand's own, a company's own, and the access catalogue's."""

import importlib
import importlib.util
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from pydantic import ValidationError
from pydantic_core import to_json

from bot.errors import SetupError
from bot.jobs.desk.incidents import INCIDENT_TOOLS, Incidents
from bot.jobs.desk.staff import Staff
from bot.jobs.desk.ticket_board import BOARD_TOOLS, TicketBoard
from bot.settings import Settings
from bot.settings.toml_file import read_toml
from tools.access import Catalogue, grant_access, request_tool
from tools.knowledge.library import Knowledge
from tools.knowledge.tools import search_kb
from tools.registry import Tool, ToolError
from tools.tickets.desk import Desk
from tools.tickets.tools import TICKET_TOOLS
from tools.tickets.watches import Watches
from tools.toolbox import Toolbox


@dataclass(frozen=True)
class Toolboxes:
    offered: Toolbox
    """What the model may call."""
    runnable: Toolbox
    """What a confirmed proposal may run: those, and the tools behind buttons and approvals."""
    catalogue: Catalogue


def toolboxes(settings: Settings, services: Mapping[type, object], everyday: list[Tool]) -> Toolboxes:
    """With a service left out, its tools can be described but not run."""
    services = dict.fromkeys([Desk, Watches, Knowledge, Staff, TicketBoard, Incidents]) | dict(services)
    catalogue = _catalogue(settings.access_catalogue) if settings.access_catalogue else Catalogue()
    offered = [search_kb, *TICKET_TOOLS, *everyday, *([request_tool(catalogue)] if catalogue.application else [])]
    offered += [tool for name in settings.tool_modules for tool in _tools_in(name)]
    every = [*offered, grant_access, *INCIDENT_TOOLS, *(BOARD_TOOLS if settings.ticket_system == "builtin" else [])]
    names = [tool.name for tool in every]
    if clash := next((name for name in names if names.count(name) > 1), None):
        raise SetupError(f"TOOL_MODULES: there are two tools named {clash}. Rename yours.")
    off = set(settings.disabled_tools)
    if unknown := off - {*names, "get_weather", "search_web", "request_access"}:
        raise SetupError(f"DISABLED_TOOLS: there is no tool named {min(unknown)}.")
    try:
        runnable = Toolbox([tool for tool in every if tool.name not in off], services, settings.tool_seconds)
    except TypeError as error:
        raise SetupError(f"TOOL_MODULES: {error}") from None
    _check_actions(catalogue, runnable)
    # An action that the catalogue names runs after approval, so the model must have no other way to it.
    gated = {application.action for application in catalogue.application}
    return Toolboxes(runnable.only({tool.name for tool in offered} - gated), runnable, catalogue)


def _tools_in(name: str) -> list[Tool]:
    try:
        module = _from_file(Path(name).expanduser()) if name.endswith(".py") else importlib.import_module(name)
    except (Exception, SystemExit) as error:
        raise SetupError(f"TOOL_MODULES: {name} cannot be loaded. {type(error).__name__}: {error}") from None
    found = [value for value in vars(module).values() if isinstance(value, Tool)]
    if own := [tool for tool in found if not tool.function.__module__.startswith("tools.")]:
        return list(dict.fromkeys(own))
    raise SetupError(f"TOOL_MODULES: {name} has no function under @tool(). Mind the brackets.")


def _from_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"deskhand_tools_{path.stem}", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _catalogue(path: Path) -> Catalogue:
    try:
        catalogue = Catalogue.model_validate(read_toml(path, "ACCESS_CATALOGUE"))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise SetupError(f"ACCESS_CATALOGUE: {faults}") from None
    for application in catalogue.application:
        if catalogue.get(application.name) is not application:
            raise SetupError(f"ACCESS_CATALOGUE lists {application.name} twice.")
    return catalogue


def _check_actions(catalogue: Catalogue, toolbox: Toolbox) -> None:
    for application in catalogue.application:
        try:
            toolbox.parse(application.action, to_json(application.call(toolbox, "A reason.")).decode())
        except ToolError as error:
            fault = "is not a tool in TOOL_MODULES" if error.code == "unknown_tool" else f"needs {error.message}"
            raise SetupError(f"ACCESS_CATALOGUE: {application.name}'s action {application.action} {fault}.") from None
