"""Reads each provider's way of saying that a call failed as one of our kinds of error."""

import re
from typing import Any

from bot.agent.model import ModelError

# The numbers are Zhipu's.
_OVERFLOW_CODES = frozenset({"context_length_exceeded", "exceed_context_size_error", "1261"})
_FILTER_CODES = frozenset({"content_filter", "data_inspection_failed", "1301"})
_QUOTA_CODE = re.compile(r"insufficient_quota|credit_balance_exhausted|Arrearage|1113|(?!rate_)\w+_limit_exceeded")
# Most providers have no code for an overflow, only a sentence.
_OVERFLOW_WORDS = re.compile(
    r"maximum context length|prompt (is )?too long|range of input length|input token count"
    r"|reduce the length|too large for model",
    re.IGNORECASE,
)


def classify(body: object, status: int) -> ModelError:
    """`body` is the parsed reply or event that reported the failure, in any shape."""
    error = _unwrap(body)
    codes = {str(error.get("code")), str(error.get("type"))}
    # Groq's code, and llama.cpp's sentence under a 500, for a call that the model wrote wrongly.
    if "tool_use_failed" in codes or str(error.get("message")).startswith("Failed to parse input"):
        return ModelError("bad_call")
    if codes & _FILTER_CODES:
        return ModelError("filtered")
    if status == 402 or any(map(_QUOTA_CODE.fullmatch, codes)):
        return ModelError("quota")
    if status == 413 or codes & _OVERFLOW_CODES:
        return ModelError("overflow")
    # A rate limit's sentence can sound like an overflow's: both speak of too many tokens.
    if status != 429 and _OVERFLOW_WORDS.search(str(error.get("message"))):
        return ModelError("overflow")
    return ModelError("unavailable" if status in (408, 409, 429) or status >= 500 else "rejected")


def _unwrap(body: object) -> dict[str, Any]:
    """Gemini puts its error in a list, Mistral leaves out the wrapper, and Ollama's is a bare string."""
    if isinstance(body, list) and body:
        return _unwrap(body[0])
    if isinstance(body, dict):
        return _unwrap(body["error"]) if body.get("error") else body
    return {"message": body}
