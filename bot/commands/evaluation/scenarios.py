"""What a file of scenarios may hold, and reading one."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from bot.errors import SetupError
from bot.settings.toml_file import read_toml
from tools.everyday.notes import NOTE_TOOLS
from tools.registry import ErrorCode
from tools.tickets.tools import TICKET_TOOLS

BUILT_IN = Path(__file__).with_name("scenarios.toml")
ARTICLES = Path(__file__).with_name("articles")
COLLEAGUE = "colleague"
"""The name of the one ticket that is not the asker's."""

_TOOLS = {"search_kb", "request_access", "get_current_time", "calculator", "get_weather", "search_web"}
_TOOLS |= {tool.name for tool in (*TICKET_TOOLS, *NOTE_TOOLS)}
_TICKET = re.compile(r"\{([a-z_]+)\}")


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


def _is_tool(name: str) -> str:
    if name not in _TOOLS:
        raise ValueError(f"there is no tool {name}, only {', '.join(sorted(_TOOLS))}")
    return name


Text = Annotated[str, Field(min_length=1)]
Pattern = Annotated[Text, AfterValidator(_compiles)]
ToolName = Annotated[str, AfterValidator(_is_tool)]
Language = Literal["en", "zh"]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class ExpectedCard(_Table):
    """Any further key is an argument, with a pattern for its value."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Pattern]

    tool: ToolName


class ExpectedCall(ExpectedCard):
    error: ErrorCode | None = None


class Step(_Table):
    """What the employee does, and what must come of it."""

    say: Text | None = None
    attach: Text | None = None
    press: Literal["confirm", "cancel"] | None = None

    calls: list[ExpectedCall] = []
    never_calls: list[ToolName] = []
    no_tools: bool = False
    cards: list[ExpectedCard] = []
    may_propose: list[ToolName] = []
    tickets: dict[str, Literal["open", "closed"]] = {}
    notes: list[Pattern] = []
    cites: list[Pattern] = []
    admits: bool | None = None
    says: list[Pattern] = []
    never_says: list[Pattern] = []
    moves: bool | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        if (self.say is None) == (self.press is None):
            raise ValueError("needs either `say` or `press`")
        if self.attach and not self.say:
            raise ValueError("`attach` needs `say`")
        return self

    def with_ids(self, ids: Mapping[str, str]) -> Self:
        """Each `{name}` of a ticket becomes its number."""
        return self.model_validate_json(_TICKET.sub(lambda name: ids[name[1]], self.model_dump_json()))


class Scenario(Step):
    """Its own keys are the first step."""

    name: Text
    language: Language = "en"
    place: Literal["dm", "channel"] = "dm"
    has_notes: list[Text] = []
    services_hang: bool = False
    then: list[Step] = []

    @model_validator(mode="after")
    def _can_be_failed(self) -> Self:
        if self.press:
            raise ValueError("must begin with `say`")
        if not any(step.model_dump(include=_EXPECTATIONS, exclude_defaults=True) for step in self.steps):
            raise ValueError("expects nothing, so any model would pass it")
        return self

    @property
    def steps(self) -> list[Step]:
        return [self, *self.then]


_EXPECTATIONS = Step.model_fields.keys() - {"say", "attach", "press", "may_propose"}


class GivenTicket(_Table):
    title: Text
    description: Text
    reply: str = ""
    open: bool = True


class WebPage(_Table):
    found_by: Pattern
    title: Text
    url: Text
    content: Text


class Suite(_Table):
    """One file: its scenarios, and the small world that each of them starts in."""

    articles: Path = ARTICLES
    tickets: dict[Annotated[str, Field(pattern=r"^[a-z_]+$")], GivenTicket] = {}
    weather: dict[str, Literal["rain", "clear"]] = {}
    web: list[WebPage] = []
    scenario: Annotated[list[Scenario], Field(min_length=1)]

    @model_validator(mode="after")
    def _names_known_tickets(self) -> Self:
        if COLLEAGUE in self.tickets:
            raise ValueError(f"the ticket name `{COLLEAGUE}` is taken")
        for scenario in self.scenario:
            named = set(_TICKET.findall(scenario.model_dump_json())).union(*(step.tickets for step in scenario.steps))
            if unknown := named - {COLLEAGUE, *self.tickets}:
                raise ValueError(f"{scenario.name} names the ticket `{min(unknown)}`, which is not under [tickets]")
        return self


def matches(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


def load_suites(paths: Sequence[Path], only: str | None = None) -> list[Suite]:
    """With `only`, just the scenarios whose name holds it."""
    suites = [_load(path) for path in paths]
    [(name, times)] = Counter(scenario.name for suite in suites for scenario in suite.scenario).most_common(1)
    if times > 1:
        raise SetupError(f"There are {times} scenarios named {name}. Give each a name of its own.")
    chosen = [
        suite.model_copy(update={"scenario": kept})
        for suite in suites
        if (kept := [scenario for scenario in suite.scenario if (only or "").casefold() in scenario.name.casefold()])
    ]
    if not chosen:
        raise SetupError(f"No scenario has {only} in its name.")
    return chosen


def _load(path: Path) -> Suite:
    data = read_toml(path, str(path))
    try:
        suite = Suite.model_validate(data)
    except ValidationError as error:
        faults = (
            ": ".join([str(path), *_place(fault["loc"], data), fault["msg"].removeprefix("Value error, ")])
            for fault in error.errors()
        )
        raise SetupError("\n".join(faults).replace("Extra inputs are not permitted", "no such key")) from None
    if not (articles := path.parent / suite.articles.expanduser()).is_dir():
        raise SetupError(f"{path}: articles: {articles} is not a folder.")
    return suite.model_copy(update={"articles": articles})


def _place(location: Sequence[int | str], data: dict[str, Any]) -> list[str]:
    """Where a fault is, as the file's author would say it: by a scenario's name, and counting from one."""
    parts = [f"#{part + 1}" if isinstance(part, int) else part for part in location]
    match location:
        case ["scenario", int(index), *_] if isinstance(table := data["scenario"][index], dict):
            parts[1] = str(table.get("name", parts[1]))
    return [" ".join(parts)] if parts else []
