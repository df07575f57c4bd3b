"""Small checks that combine into a description of valid JSON, and say where a value breaks it."""

from collections.abc import Callable
from typing import Any

from bot.playground.api.call import Refusal

Check = Callable[[Any, str], None]


class Invalid(Exception):
    def __init__(self, path: str, problem: str) -> None:
        super().__init__(f"{problem} [json-pointer:{path}]")


def enforce(check: Check, value: Any, path: str, error: str) -> None:
    try:
        check(value, path)
    except Invalid as invalid:
        raise Refusal(error, str(invalid)) from None


def string(longest: int, shortest: int = 1) -> Check:
    def check(value: Any, path: str) -> None:
        if not isinstance(value, str) or not shortest <= len(value) <= longest:
            raise Invalid(path, f"must be a string of {shortest} to {longest} characters")

    return check


def instance(kind: type) -> Check:
    def check(value: Any, path: str) -> None:
        if not isinstance(value, kind):
            raise Invalid(path, f"must be of type {kind.__name__}")

    return check


def one_of(*choices: object) -> Check:
    def check(value: Any, path: str) -> None:
        if value not in choices:
            raise Invalid(path, f"must be one of {choices}")

    return check


def between(lowest: int, highest: int) -> Check:
    def check(value: Any, path: str) -> None:
        if not isinstance(value, int) or not lowest <= value <= highest:
            raise Invalid(path, f"must be a whole number from {lowest} to {highest}")

    return check


def list_of(item: Check, most: int, fewest: int = 1, *, unique: str | None = None) -> Check:
    def check(value: Any, path: str) -> None:
        if not isinstance(value, list) or not fewest <= len(value) <= most:
            raise Invalid(path, f"must be a list of {fewest} to {most} items")
        for index, each in enumerate(value):
            item(each, f"{path}/{index}")
        ids = [each[unique] for each in value if unique in each] if unique else []
        if len(ids) != len(set(ids)):
            raise Invalid(path, f"repeats a {unique}")

    return check


def record(required: dict[str, Check], **optional: Check) -> Check:
    known = required | optional

    def check(value: Any, path: str) -> None:
        instance(dict)(value, path)
        if missing := required.keys() - value.keys():
            raise Invalid(path, f"lacks {min(missing)}")
        for key, each in value.items():
            if key in known:
                known[key](each, f"{path}/{key}")
            elif key != "type":
                raise Invalid(path, f"has the unknown property {key}")

    return check


def by_type(**kinds: Check) -> Check:
    def check(value: Any, path: str) -> None:
        instance(dict)(value, path)
        one_of(*kinds)(value.get("type"), f"{path}/type")
        kinds[value["type"]](value, path)

    return check
