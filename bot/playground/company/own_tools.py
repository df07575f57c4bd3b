"""The made-up company's own tools, as `TOOL_MODULES` loads them. There is no directory behind them to change."""

from tools import Caller, Preview, tool


def _preview(caller: Caller) -> Preview:
    return Preview(subject="mfa", detail=f"Would remove every second factor of {caller.email}.")


@tool(preview=_preview)
def reset_my_mfa(caller: Caller) -> str:
    """Reset the employee's multi-factor authentication, after a lost or replaced phone."""
    return f"This is the playground, so nothing of {caller.email}'s was really reset."


@tool()
def add_to_group(caller: Caller, group: str) -> str:
    """Add the employee to a group in the directory."""
    return f"This is the playground, so {caller.email} was not really added to {group}."
