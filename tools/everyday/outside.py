"""One read from a service outside the company, checked against the shape that is expected of it."""

from typing import TypeVar

import structlog
from pydantic import BaseModel, ValidationError

from tools.http import Http, HttpError, Params
from tools.registry import ToolError

log = structlog.get_logger()

Shape = TypeVar("Shape", bound=BaseModel)


async def fetch(service: str, http: Http, path: str, params: Params, shape: type[Shape]) -> Shape:
    try:
        return shape.model_validate(await http.get(path, params))
    except HttpError as error:
        reason = str(error)
    except ValidationError:
        reason = "its reply has an unknown shape"
    log.warning("outside_service_failed", service=service, reason=reason)
    raise ToolError("tool_failed", f"{service} failed: {reason}.")
