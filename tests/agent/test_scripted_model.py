"""The scripted model refuses what real ones do; otherwise the tests that use it would prove little."""

import aiohttp
import pytest

from tests.support.model_rules import faults
from tests.support.scripted_model import ScriptedModel
from tests.support.shared import shared

SYSTEM = {"role": "system", "content": "Be brief."}
USER = {"role": "user", "content": "Hello"}
CALL = {"id": "abcdefghi", "type": "function", "function": {"name": "one", "arguments": "{}"}}
ASKS = {"role": "assistant", "content": None, "tool_calls": [CALL]}
RESULT = {"role": "tool", "tool_call_id": "abcdefghi", "content": "{}"}
TOOLS = [{"type": "function", "function": {"name": "one"}}]


def request(*messages, **fields):
    return {"model": "gpt-6-luna", "stream": True, "messages": [SYSTEM, USER, *messages], **fields}


@pytest.mark.parametrize(
    ("provider", "body", "fault"),
    [
        (None, request(SYSTEM), "one system message"),
        (None, request(USER), "user message straight after user"),
        (None, request(ASKS, RESULT, USER), "user message straight after tool"),
        (None, request(ASKS, USER), "has no result"),
        (None, request(RESULT), "answers no waiting call"),
        (None, request(ASKS, RESULT, RESULT), "answers no waiting call"),
        (None, request({"role": "assistant", "content": ""}, USER), "empty assistant"),
        ("openai", request(tools=TOOLS), "only with reasoning_effort none"),
        ("mistral", request(stream_options={}), "does not take stream_options"),
        ("groq", request(ASKS | {"reasoning_content": ""}, RESULT), "does not take reasoning_content"),
        ("deepseek", request(ASKS, RESULT), "needs reasoning_content"),
        ("gemini", request(ASKS, RESULT), "needs a thought signature"),
    ],
)
def test_a_faulty_request_is_found_out(provider, body, fault):
    assert fault in str(faults(body, provider))


async def test_a_request_that_breaks_the_schema_gets_a_400_and_is_recorded():
    shared("contracts/openapi/openai.json")
    async with ScriptedModel() as model, aiohttp.ClientSession() as http:
        reply = await http.post(f"{model.url}/chat/completions", json=request(temperature=9))
    assert reply.status == 400
    assert "temperature breaks the schema" in model.refusals[0]
