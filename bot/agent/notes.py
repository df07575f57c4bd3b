"""Everything that the program says to the model."""

from functools import cache
from importlib.resources import files

WAITING = "Waiting for confirmation. This has NOT run: it runs only if the employee presses the card's button."
ALREADY_CONFIRMED = "The employee has already confirmed this. Its card shows the outcome."
CUT_OFF = "Your reply was cut off, so this call did not run. Try again with less text."
REPEATED = "You have already made this exact call. Use its result, or tell the employee what is missing."
TOO_MANY_CALLS = "Too many calls at once, so this one did not run."
TIMED_OUT = "The tool took too long and was stopped."
FAILED = "The tool failed."
TOO_LONG_FOR_A_CARD = "That is too long to show on a card. Make it shorter."
SHORTENED = "This is only the start of a longer result."

OUTCOME = "[Note from Deskhand, not from the employee] The card for {tool} {arguments} is now {state}. {result}"
INVENTED = "[Note from Deskhand] No ticket {ids} was made, and the employee has been told so."
NO_ANSWER = "(I failed to answer this, and the employee was told so.)"
CARRY_ON = "[Note from Deskhand] Now do what was left: {then}"
EARLIER_IN_THREAD = "[Earlier in this thread, for context]\n{messages}\n[End of earlier messages]"
CALLED_IN = "(I mentioned you so that you would help with this thread.)"
UNREAD_FILE = "[Attached, but you cannot see it: {name}]"


@cache
def system_prompt() -> str:
    """The same for everyone at all times, so that providers cache it."""
    return files(__package__).joinpath("prompt.md").read_text(encoding="utf-8")
