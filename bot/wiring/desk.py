"""The ticket system that the settings name."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from redis.asyncio import Redis

from bot.errors import SetupError
from bot.settings import Settings
from tools.http import ClientCredentials, Header, Http, basic
from tools.tickets import jira, rt, servicenow, zendesk
from tools.tickets.builtin import BuiltinDesk
from tools.tickets.desk import Desk
from tools.tickets.remote import RemoteDesk
from tools.tickets.system import System

# A silent system must fail one call before the tool's own time is up, or "it is down" would become "unknown".
SHARE_OF_TOOL_TIME = 2 / 3


@asynccontextmanager
async def open_desk(settings: Settings, redis: Redis) -> AsyncIterator[Desk]:
    """Calls nothing, so that Deskhand starts and answers questions while the ticket system is down."""
    if settings.ticket_system == "builtin":
        yield BuiltinDesk(redis)
        return
    build = {"jira": _jira, "zendesk": _zendesk, "servicenow": _servicenow, "rt": _rt}[settings.ticket_system]
    http, system = build(settings, settings.tool_seconds * SHARE_OF_TOOL_TIME)
    async with http:
        yield RemoteDesk(system, _mapped_accounts(settings, system))


def zendesk_client(settings: Settings, scope: str = "read", patience: float = 60) -> Http:
    """For Support and Guide alike. Paths start with `/api/v2`. Enter it with `async with`."""
    url, id, secret = _required(settings, "Zendesk", "zendesk_url", "zendesk_client_id", "zendesk_client_secret")
    grant = ClientCredentials(f"{url}/oauth/tokens", id, secret, {"scope": scope, "expires_in": "1800"})
    return Http(url, settings.network(), grant, patience=patience)


def _jira(settings: Settings, patience: float) -> tuple[Http, System]:
    by_token = settings.jira_api_token or settings.jira_email
    sign_in = ("jira_email", "jira_api_token") if by_token else ("jira_client_id", "jira_client_secret", "jira_api_url")
    site, key, kind, user, secret, *_ = _required(
        settings, "Jira", "jira_url", "jira_project", "jira_request_type_id", *sign_in
    )
    auth = basic(user, secret) if by_token else ClientCredentials(settings.jira_token_url, user, secret)
    http = Http(settings.jira_api_url or site, settings.network(), auth, patience=patience)
    project = jira.Project(
        site=site,
        key=key,
        request_type=kind,
        close_by=settings.jira_close_transitions,
        reopen_by=settings.jira_reopen_transitions,
        trust_hidden_email=settings.jira_trust_hidden_email,
        create_fields=settings.ticket_create_fields,
        close_fields=settings.ticket_close_fields,
    )
    return http, jira.Jira(http, project)


def _zendesk(settings: Settings, patience: float) -> tuple[Http, System]:
    http = zendesk_client(settings, "read tickets:write", patience)
    account = zendesk.Account(
        brand_id=settings.zendesk_brand_id,
        solver_id=settings.zendesk_assignee_id,
        create_fields=settings.ticket_create_fields,
        close_fields=settings.ticket_close_fields,
    )
    return http, zendesk.Zendesk(http, account)


def _servicenow(settings: Settings, patience: float) -> tuple[Http, System]:
    key = settings.servicenow_api_key
    oauth = () if key else ("servicenow_client_id", "servicenow_client_secret")
    url, *client = _required(settings, "ServiceNow", "servicenow_url", *oauth)
    auth = Header("x-sn-apikey", key) if key else ClientCredentials(f"{url}/oauth_token.do", client[0], client[1])
    http = Http(url, settings.network(), auth, patience=patience)
    instance = servicenow.Instance(
        portal=settings.servicenow_portal.strip("/"),
        resolved_state=str(settings.servicenow_resolved_state),
        reopened_state=str(settings.servicenow_reopened_state),
        final_states=settings.servicenow_final_states,
        close_code=settings.servicenow_close_code,
        create_fields=settings.ticket_create_fields,
        close_fields=settings.ticket_close_fields,
    )
    return http, servicenow.ServiceNow(http, instance)


def _rt(settings: Settings, patience: float) -> tuple[Http, System]:
    url, token, name = _required(settings, "Request Tracker", "rt_url", "rt_token", "rt_queue")
    http = Http(url, settings.network(), Header("Authorization", f"token {token}"), patience=patience)
    queue = rt.Queue(
        name=name,
        closed_status=settings.rt_closed_status,
        reopened_status=settings.rt_reopened_status,
        create_fields=settings.ticket_create_fields,
        close_fields=settings.ticket_close_fields,
    )
    return http, rt.RequestTracker(http, queue)


def _mapped_accounts(settings: Settings, system: System) -> dict[str, str]:
    pairs = (pair.partition("=") for pair in settings.ticket_accounts)
    mapped = {person.strip().lower(): account.strip() for person, _, account in pairs}
    if not all(re.fullmatch(system.account_shape, account) for account in mapped.values()):
        raise SetupError(f"TICKET_ACCOUNTS holds something that is no account in {system.name}.")
    return {person: account.lower() if "@" in account else account for person, account in mapped.items()}


def _required(settings: Settings, system: str, *names: str) -> list[str]:
    if missing := [name.upper() for name in names if not getattr(settings, name)]:
        raise SetupError(f"{system} needs {', '.join(missing)} to be set. See docs/ticket-systems.md.")
    values = {name: str(getattr(settings, name)) for name in names}
    return [value.rstrip("/") if name.endswith("_url") else value for name, value in values.items()]
