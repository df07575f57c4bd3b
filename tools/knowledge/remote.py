"""What the sources behind a vendor's API share: how they fail, and how their markup becomes an article."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from tools.http import HttpError
from tools.knowledge.markdown import has_body
from tools.knowledge.source import Article, Skipped, SourceError


@contextmanager
def calling(vendor: str) -> Iterator[None]:
    try:
        yield
    except HttpError as error:
        raise SourceError(f"{vendor} could not be read: {error}.") from error
    except ValidationError:  # Its text quotes the reply.
        raise SourceError(f"{vendor} could not be read: its reply is not in the documented form.") from None


def converted(title: str, url: str, to_markdown: Callable[[], str]) -> Article | Skipped:
    try:
        text = to_markdown()
    except Exception:  # On odd markup, parsers raise anything from ValueError to RecursionError.
        return Skipped(url, "its markup is damaged, or nested too deeply")
    return Article(title, url, text) if has_body(text) else Skipped(url, "it has no text")
