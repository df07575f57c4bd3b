"""The scripted model's Responses API: how it writes an answer, and why a real server would refuse a request."""

import re
from functools import cache
from uuid import uuid4

from jsonschema import Draft202012Validator
from pydantic import TypeAdapter

from tests.support.model_rules import conversation_faults


class Writer:
    """Writes one answer as a reasoning model does: reasoning, then messages and calls."""

    last = b""

    def __init__(self, body, issued):
        self._encrypts = "reasoning.encrypted_content" in body.get("include", ())
        self._issued = issued
        self._items = []
        self._message = None

    def text(self, text):
        opening = []
        if not self._message:
            self._message = _item("msg", "message", role="assistant", status="completed", content=[])
            opening = self._open(self._message)
            self._message["content"] = [{"type": "output_text", "text": "", "annotations": []}]
        self._message["content"][0]["text"] += text
        return [*opening, {"type": "response.output_text.delta", "item_id": self._message["id"], "delta": text}]

    def call(self, name, arguments):
        item = _item("fc", "function_call", call_id=f"call_{uuid4().hex[:24]}", name=name, arguments="")
        events = [*self._close_message("commentary"), *self._open(item)]
        delta = {"type": "response.function_call_arguments.delta", "item_id": item["id"], "delta": arguments}
        return [*events, delta, self._done(item | {"arguments": arguments, "status": "completed"})]

    def end(self, reason, usage):
        events = self._close_message("final_answer")
        status = "completed" if reason in (None, "stop") else "incomplete"
        response = {
            "status": status,
            "error": None,
            "output": self._items,
            "incomplete_details": reason and {"reason": "max_output_tokens" if reason == "length" else reason},
            "usage": usage and {"input_tokens": usage["prompt_tokens"], "output_tokens": usage["completion_tokens"]},
        }
        return [*events, {"type": f"response.{status}", "response": response}]

    def _open(self, item):
        events = []
        if not self._items:
            reasoning = _item("rs", "reasoning", summary=[], encrypted_content=uuid4().hex if self._encrypts else None)
            self._issued[reasoning["id"]] = (reasoning["encrypted_content"], item["id"])
            events = [{"type": "response.created", "response": {"error": None}}, self._done(reasoning)]
        return [*events, {"type": "response.output_item.added", "item": dict(item)}]

    def _close_message(self, phase):
        message, self._message = self._message, None
        return [self._done(message | {"phase": phase})] if message else []

    def _done(self, item):
        self._items.append(item)
        return {"type": "response.output_item.done", "output_index": len(self._items) - 1, "item": item}


def _item(prefix, kind, **fields):
    return {"id": f"{prefix}_{uuid4().hex}", "type": kind, **fields}


def as_chat(body):
    """The same request in the shape of Chat Completions, so that one set of readers and rules serves both."""
    messages = []
    for item in body["input"]:
        kind, role = item.get("type"), item.get("role", "assistant")
        if kind == "function_call_output":
            messages.append({"role": "tool", "tool_call_id": item["call_id"], "content": item["output"]})
        elif role != "assistant":
            messages.append({"role": role, "content": _as_parts(item["content"])})
        else:
            if messages[-1]["role"] != "assistant":
                messages.append({"role": "assistant", "content": [], "tool_calls": []})
            if kind == "function_call":
                messages[-1]["tool_calls"].append({"id": item["call_id"], "function": item})
            elif kind != "reasoning":
                messages[-1]["content"] += _as_parts(item["content"])
    tools = {"tools": [{"function": tool} for tool in body["tools"]]} if "tools" in body else {}
    return {**body, "messages": messages, **tools}


def _as_parts(content):
    if isinstance(content, str):
        return [{"text": content}] if content else []
    return [{"image_url": {"url": part["image_url"]}} if "image_url" in part else part for part in content]


def faults(body, issued):
    """Every reason to refuse `body`. `issued` is the reasoning that this server has handed out."""
    if malformed := list(_schema_faults(body)):
        return malformed
    found = conversation_faults(as_chat(body), call_ids=r"[\w-]{1,64}")
    if body.get("store") is not False or "previous_response_id" in body:
        found.append("the request is not stateless")
    if re.match("gpt-4", body["model"]) and {"reasoning", "include"} & body.keys():
        found.append(f"{body['model']} does not reason")
    return found + list(_reasoning_faults(body["input"], issued))


def _reasoning_faults(items, issued):
    ids = [item.get("id") for item in items]
    for place, item in enumerate(items):
        if item.get("type") == "reasoning" and not item.get("encrypted_content"):
            yield f"{item['id']} is not found, as nothing is stored"
        if ids[place] in issued and (item["encrypted_content"], ids[place + 1]) != issued[ids[place]]:
            yield f"{item['id']} was changed, or came without its following item"
    for reasoning, (_, successor) in issued.items():
        if successor in ids and reasoning not in ids:
            yield f"{successor} came without its reasoning"


def _schema_faults(body):
    """Against the SDK's request types, which are generated from OpenAI's specification."""
    from openai.types.responses import response_create_params

    known = response_create_params.ResponseCreateParamsStreaming.__annotations__
    yield from (f"unknown parameter {name}" for name in body.keys() - known.keys())
    for item in [*body["input"], *body.get("tools", ())]:
        kind = item.get("type", "plain message")
        yield from (
            f"a {kind} breaks the schema: {fault.message[:200]}" for fault in _validator(kind).iter_errors(item)
        )


@cache
def _validator(kind):
    from openai.types import responses

    shapes = {
        "plain message": responses.EasyInputMessageParam,
        "message": responses.ResponseOutputMessageParam,
        "reasoning": responses.ResponseReasoningItemParam,
        "function_call": responses.ResponseFunctionToolCallParam,
        "function_call_output": responses.response_input_param.FunctionCallOutput,
        "function": responses.FunctionToolParam,
    }
    return Draft202012Validator(TypeAdapter(shapes[kind]).json_schema() | {"additionalProperties": False})
