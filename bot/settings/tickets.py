"""Which ticket system is used, and how it is reached."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, PositiveInt, StringConstraints
from pydantic_settings import NoDecode

from bot.settings.fields import CommaList, FromJson, Group, Secret, WebUrl


def _pairs(pairs: tuple[str, ...]) -> tuple[str, ...]:
    if not all(all(map(str.strip, pair.partition("="))) for pair in pairs):
        raise ValueError("must be ADDRESS=ACCOUNT pairs, with commas between them")
    return pairs


def _numbers(states: tuple[str, ...]) -> tuple[str, ...]:
    if not all(state.removeprefix("-").isdecimal() for state in states):
        raise ValueError("must be numbers, with commas between them")
    return states


Fields = Annotated[dict[str, Any], NoDecode, FromJson]
ProjectKey = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]*$", to_upper=True)]


class TicketSettings(Group):
    ticket_system: Literal["builtin", "jira", "zendesk", "servicenow", "rt"] = "builtin"
    ticket_accounts: Annotated[CommaList, AfterValidator(_pairs)] = Field((), repr=False)
    ticket_create_fields: Fields = Field({})
    ticket_close_fields: Fields = Field({})

    jira_url: WebUrl | None = None
    jira_api_url: WebUrl | None = None
    jira_project: ProjectKey | None = None
    jira_request_type_id: PositiveInt | None = None
    jira_client_id: str | None = None
    jira_client_secret: Secret = None
    jira_token_url: WebUrl = "https://auth.atlassian.com/oauth/token"
    jira_email: str | None = None
    jira_api_token: Secret = None
    jira_close_transitions: CommaList = ("Resolve this issue", "Resolve", "Done")
    jira_reopen_transitions: CommaList = ("Reopen", "Reopen issue")
    jira_trust_hidden_email: bool = False

    zendesk_url: WebUrl | None = None
    zendesk_client_id: str | None = None
    zendesk_client_secret: Secret = None
    zendesk_brand_id: PositiveInt | None = None
    zendesk_assignee_id: PositiveInt | None = None

    servicenow_url: WebUrl | None = None
    servicenow_client_id: str | None = None
    servicenow_client_secret: Secret = None
    servicenow_api_key: Secret = None
    servicenow_portal: str = "sp"
    servicenow_close_code: str = "Resolved by caller"
    servicenow_resolved_state: int = 6
    servicenow_reopened_state: int = 2
    servicenow_final_states: Annotated[CommaList, AfterValidator(_numbers)] = ("7", "8")

    rt_url: WebUrl | None = None
    rt_token: Secret = None
    rt_queue: str | None = None
    rt_closed_status: str = "resolved"
    rt_reopened_status: str = "open"
