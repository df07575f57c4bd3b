"""Why a real Chat Completions server would refuse a request: the rules that the scripted model enforces."""

import json
import re
from functools import cache, lru_cache
from itertools import pairwise

from jsonschema import Draft202012Validator

from tests.support.shared import SHARED, is_absent

PORTABLE = {"model", "messages", "tools", "stream", "role", "content", "tool_calls", "tool_call_id"}
PORTABLE |= {"id", "type", "function", "text", "image_url", "max_tokens", "temperature"}
OPENAI = {"stream_options", "store", "reasoning_effort", "max_completion_tokens"}

# The fields that each provider is known to take beyond the portable ones, at any level of a request.
ACCEPTED = {
    "openai": OPENAI | {"prompt_cache_key", "prompt_cache_breakpoint"},
    "azure": OPENAI,
    "anthropic": {"stream_options"},
    "deepseek": {"stream_options", "thinking", "reasoning_content"},
    "gemini": {"stream_options", "extra_content"},
    "groq": {"stream_options"},
    "llamacpp": {"stream_options", "reasoning_content"},
    "mistral": set(),
    "ollama": {"stream_options"},
    "openrouter": {"stream_options", "reasoning_effort", "reasoning_details"},
    "qwen": {"stream_options", "reasoning_content"},
    "vllm": {"stream_options"},
    "zhipu": {"stream_options", "reasoning_content"},
}


def faults(body, provider):
    """Every reason to refuse `body`. With no provider, only the rules that hold for all of them."""
    if malformed := list(_schema_faults(body)):
        return malformed
    found = conversation_faults(body, call_ids="[A-Za-z0-9]{9}")
    return found + list(_provider_faults(body, provider) if provider else ())


def conversation_faults(body, call_ids):
    """The rules that hold on either API. `call_ids` is the pattern that a call's id must match."""
    return [*_request_faults(body), *_order_faults(body["messages"]), *_call_faults(body["messages"], call_ids)]


@cache
def _validator():
    spec = json.loads((SHARED / "contracts/openapi/openai.json").read_bytes())
    request = "#/components/schemas/CreateChatCompletionRequest"
    return Draft202012Validator({"$ref": request, "components": spec["components"]})


def _schema_faults(body):
    """The tools are most of a request and seldom differ, so they are checked apart, once."""
    rest = {name: value for name, value in body.items() if name != "tools"}
    tools = {"model": "any", "messages": [{"role": "user", "content": ""}], "tools": body.get("tools", [])}
    return [] if is_absent() else [*_broken_rules(json.dumps(rest)), *_broken_rules(json.dumps(tools))]


@lru_cache(64)
def _broken_rules(request):
    found = _validator().iter_errors(json.loads(request))
    return [f"{fault.json_path} breaks the schema: {fault.message[:200]}" for fault in found]


def _request_faults(body):
    if body.get("stream") is not True:
        yield "the request does not ask for a stream"
    if body.get("tools") == []:
        yield "tools is empty"
    if re.search("[\ud800-\udfff]", json.dumps(body, ensure_ascii=False)):
        yield "the request holds half a surrogate pair"
    for message in body["messages"]:
        if not message.get("content") and not message.get("tool_calls"):
            yield f"an empty {message['role']} message"


def _order_faults(messages):
    roles = [message["role"] for message in messages]
    if roles[0] != "system" or roles.count("system") != 1:
        yield "there must be one system message, first"
    if roles[-1] not in ("user", "tool"):
        yield "the last message must be a user's or a tool's"
    for before, after in pairwise(roles):
        if (before, after) in {("user", "user"), ("assistant", "assistant"), ("tool", "user")}:
            yield f"{after} message straight after {before} message"


def _call_faults(messages, call_ids):
    waiting, seen = set(), set()
    for message in messages:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                yield f"tool message {message['tool_call_id']} answers no waiting call"
            waiting.discard(message["tool_call_id"])
            continue
        yield from (f"call {call_id} has no result" for call_id in waiting)
        waiting = set()
        for call in message.get("tool_calls", ()):
            if call["id"] in seen or not re.fullmatch(call_ids, call["id"]):
                yield f"call id {call['id']} is repeated, or is not {call_ids}"
            if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", call["function"]["name"]):
                yield f"call {call['id']} has an invalid name"
            if not _is_object(call["function"]["arguments"]):
                yield f"the arguments of call {call['id']} are not a JSON object"
            waiting.add(call["id"])
            seen.add(call["id"])
    yield from (f"call {call_id} has no result" for call_id in waiting)


def _is_object(text):
    try:
        return isinstance(json.loads(text), dict)
    except ValueError:
        return False


def _provider_faults(body, provider):
    messages = body["messages"]
    calls = [call for message in messages for call in message.get("tool_calls", ())]
    parts = [part for m in messages if isinstance(m.get("content"), list) for part in m["content"]]
    for field in set(body).union(*messages, *calls, *parts) - PORTABLE - ACCEPTED[provider]:
        yield f"{provider} does not take {field}"
    if provider in ("openai", "azure"):
        yield from _effort_faults(body)
    if provider == "gemini" and '"const":' in json.dumps(body.get("tools")):
        yield "gemini does not take const in a schema"
    thinking = body.get("thinking") != {"type": "disabled"}
    for message in (message for message in messages if "tool_calls" in message):
        if provider == "deepseek" and thinking and "reasoning_content" not in message:
            yield "deepseek needs reasoning_content beside calls"
        if provider == "gemini" and "extra_content" not in message["tool_calls"][0]:
            yield "gemini needs a thought signature on calls"


def _effort_faults(body):
    name, effort = body["model"], body.get("reasoning_effort")
    if re.match(r"gpt-(5\.6|6)", name) and "tools" in body and effort != "none":
        yield f"{name} takes tools only with reasoning_effort none"
    if re.match(r"gpt-(4|5-|5$|6-astra|6\.)", name) and effort == "none":
        yield f"{name} does not take reasoning_effort none"
