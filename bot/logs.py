"""Logs that hold no content: our own named fields, and from libraries only the place and the type of error."""

import hmac
import logging
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import structlog
from structlog.typing import EventDict

Observer = Callable[[Mapping[str, Any]], None]


def configure_logs(hash_key: str, observers: Sequence[Observer], *, silent: bool = False) -> None:
    """JSON lines on standard error, or columns on a terminal. `observers` see every event."""

    def scrub(_logger: object, _level: str, event: EventDict) -> EventDict:
        if person := event.get("person"):
            event["person"] = hmac.digest(hash_key.encode(), person.encode(), "sha256").hex()[:12]
        if isinstance(error := event.get("error"), BaseException):
            event["error"], event["raised_at"] = type(error).__name__, _raised_at(error)
        for observe in observers:
            observe(event)
        if silent:
            raise structlog.DropEvent
        return event

    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            scrub,
            structlog.dev.ConsoleRenderer() if sys.stderr.isatty() else structlog.processors.JSONRenderer(),
        ],
        logger_factory=lambda *_: structlog.WriteLogger(sys.stderr),
    )
    logging.basicConfig(handlers=[_LibraryLogs(logging.WARNING)], level=logging.WARNING, force=True)
    logging.captureWarnings(True)


class _LibraryLogs(logging.Handler):
    """Drops the message: libraries quote payloads, prompts and URLs in theirs."""

    def emit(self, record: logging.LogRecord) -> None:
        error = {"error": record.exc_info[1]} if record.exc_info else {}
        place = f"{record.filename}:{record.lineno}"
        structlog.get_logger().warning("library", logger=record.name, logged_at=place, **error)


def _raised_at(error: BaseException) -> list[str]:
    frames = list(traceback.walk_tb(error.__traceback__))[-4:]
    return [f"{Path(frame.f_code.co_filename).name}:{line}" for frame, line in frames]
