"""Each provider gets a request that it accepts, whoever wrote the history."""

import json

import pytest

from bot.agent.model import Message, ModelError, ToolCall
from tests.support.chat import HELLO, connected, results
from tests.support.scripted_model import REASONING, SIGNATURE, call

OPENAI = "https://api.openai.com/v1"
AZURE = "https://acme.openai.azure.com/openai/v1"
USAGE = {"stream_options": {"include_usage": True}}
GPT = USAGE | {"store": False}
NO_EFFORT = {"reasoning_effort": "none"}
CACHED = {"prompt_cache_key": "deskhand"}

# A URL of None is a gateway or a local server, where only the model's name says anything.
PROVIDERS = [
    ("openai", OPENAI, "gpt-6-luna", GPT | NO_EFFORT | CACHED),
    ("openai", OPENAI, "gpt-4.1-mini", GPT | CACHED),
    ("openai", None, "gpt-6-luna", GPT | NO_EFFORT),
    ("azure", AZURE, "gpt-6-sol", GPT | NO_EFFORT),
    ("azure", AZURE, "helpdesk", GPT),
    ("azure", "https://acme.services.ai.azure.com/openai/v1", "gpt-5-mini", GPT),
    ("anthropic", "https://api.anthropic.com/v1/", "claude-haiku-4-5", USAGE),
    ("deepseek", "https://api.deepseek.com", "deepseek-v4-flash", USAGE | {"thinking": {"type": "disabled"}}),
    ("deepseek", "https://api.deepseek.com", "deepseek-reasoner", USAGE),
    ("deepseek", None, "deepseek-v4-flash", USAGE),
    ("gemini", "https://generativelanguage.googleapis.com/v1beta/openai/", "gemini-3-flash", USAGE),
    ("gemini", None, "google/gemini-3-flash", USAGE),
    ("groq", "https://api.groq.com/openai/v1", "deepseek-r1-distill-llama-70b", USAGE),
    ("mistral", "https://api.mistral.ai/v1", "mistral-small-latest", {}),
    ("mistral", None, "mistral-small-latest", {}),
    ("mistral", "https://notopenai.com/v1", "mistral-small-latest", {}),
    ("openrouter", "https://openrouter.ai/api/v1", "google/gemini-3-flash", USAGE),
    ("qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", "qwen3-max", USAGE),
    ("zhipu", "https://api.z.ai/api/paas/v4", "glm-4.7-flash", USAGE),
    ("llamacpp", None, "openai/gpt-oss-20b", {}),
]


def parameters(request):
    return {k: v for k, v in request.items() if k not in ("model", "messages", "tools", "stream")}


def earlier_round(provider):
    """A round that carries every kind of echo field."""
    made = ToolCall("abcdefghi", "get_ticket", "{}", {"extra_content": {"google": "FOREIGN"}})
    echo = {"reasoning_content": "FOREIGN", "reasoning_details": ["FOREIGN"]}
    message = Message("assistant", "", (made,), provider=provider, echo=echo)
    return [HELLO, message, *results(message)]


@pytest.mark.parametrize(("provider", "url", "name", "expected"), PROVIDERS)
async def test_a_provider_takes_two_rounds_after_anothers_history(provider, url, name, expected):
    async with connected(name, provider, as_if_at=url) as chat:
        history = earlier_round("other@elsewhere")
        chat.server.will([call("get_ticket"), call("get_ticket", ticket_id="IT-1")])
        asked = (await chat.ask(*history)).message
        await chat.ask(*history, asked, *results(asked))

    assert parameters(chat.sent) == expected
    assert "FOREIGN" not in json.dumps(chat.sent)
    assert "".join(chat.shown) == "OK."


@pytest.mark.parametrize(("provider", "name"), [("deepseek", "deepseek-v4"), ("gemini", "gemini-3-pro")])
async def test_a_call_that_the_program_wrote_is_accepted(provider, name):
    async with connected(name, provider) as chat:
        assert (await chat.ask(*earlier_round(""))).message.text == "OK."


@pytest.mark.parametrize(
    ("provider", "echo"),
    [
        ("deepseek", {"reasoning_content": REASONING}),
        ("zhipu", {"reasoning_content": REASONING}),
        ("openrouter", {"reasoning_details": [{"type": "reasoning.text", "text": REASONING, "index": 0}]}),
        ("groq", {}),
    ],
)
async def test_reasoning_goes_back_unchanged_to_its_sender_and_nobody_else(provider, echo):
    async with connected(provider=provider) as sender, connected(provider="mistral") as other:
        asked = (await sender.answer_to(call("get_ticket"))).message
        for chat in (sender, other):
            await chat.ask(HELLO, asked, *results(asked))

    assert sender.sent["messages"][2] == other.sent["messages"][2] | echo
    assert REASONING not in json.dumps(other.sent)


async def test_geminis_signature_goes_back_on_just_the_call_that_had_it():
    async with connected("gemini-3-pro", "gemini") as chat:
        asked = (await chat.answer_to([call("get_ticket"), call("get_ticket")])).message
        await chat.ask(HELLO, asked, *results(asked))
    assert [c.get("extra_content") for c in chat.sent["messages"][2]["tool_calls"]] == [SIGNATURE, None]


@pytest.mark.parametrize("name", ["gpt-5.4", "gpt-5.5", "gpt-5.6-terra", "gpt-6-sol", "openai/gpt-6-luna"])
async def test_reasoning_is_switched_off_where_tools_require_it(name):
    async with connected(name, "openai") as chat:
        await chat.ask()
    assert chat.sent["reasoning_effort"] == "none"


@pytest.mark.parametrize("name", ["gpt-4o", "gpt-5-mini", "gpt-5.5-pro", "gpt-6-astra", "gpt-6.1-sol", "o3"])
async def test_no_effort_is_sent_to_a_model_that_refuses_none(name):
    async with connected(name, "openai") as chat:
        await chat.ask(tools=[])
    assert parameters(chat.sent) == GPT
    assert "tools" not in chat.sent


@pytest.mark.parametrize(
    ("url", "name", "marked"),
    [(OPENAI, "gpt-6-luna", True), (OPENAI, "gpt-5.4", False), (AZURE, "gpt-6-luna", False)],
)
async def test_the_system_prompt_is_marked_for_caching_only_where_that_is_understood(url, name, marked):
    async with connected(name, as_if_at=url) as chat:
        await chat.ask()
    part = {"type": "text", "text": "Be brief.", "prompt_cache_breakpoint": {"mode": "explicit"}}
    assert chat.sent["messages"][0]["content"] == ([part] if marked else "Be brief.")


async def test_overrides_add_replace_and_remove_parameters():
    overrides = {"temperature": 0, "reasoning_effort": "low", "stream_options": None, "stream": False}
    async with connected("gpt-6-luna", overrides=overrides) as chat:
        await chat.ask()
    assert parameters(chat.sent) == {"temperature": 0, "reasoning_effort": "low", "store": False}


async def test_speakers_alternate_whatever_the_history_holds():
    said = [("user", "a"), ("assistant", " "), ("user", "b"), ("assistant", "c"), ("assistant", "d")]
    async with connected() as chat:
        await chat.ask(*(Message(*one) for one in said), *earlier_round(""), Message("user", "e"))

    assert [(m["role"], m["content"]) for m in chat.sent["messages"][1:]] == [
        ("user", "a\n\nb"),
        ("assistant", "c\n\nd"),
        ("user", "Hello"),
        ("assistant", None),
        ("tool", '{"ok": true}'),
        ("assistant", "(No reply was given.)"),
        ("user", "e"),
    ]


@pytest.mark.parametrize(("name", "arguments"), [("a", '{"x": '), ("a", ""), ("a.b c", "[1]"), ("", "null")])
async def test_a_malformed_call_does_not_spoil_later_requests(name, arguments):
    asked = Message("assistant", "", (ToolCall("abcdefghi", name, arguments),))
    async with connected() as chat:
        await chat.ask(HELLO, asked, *results(asked))
    assert chat.sent["messages"][2]["tool_calls"][0]["function"]["arguments"] == "{}"


async def test_half_a_surrogate_pair_in_a_question_is_replaced():
    async with connected() as chat:
        await chat.ask(Message("user", "打印机 \ud83d"))
    assert chat.server.last_prompt.endswith("打印机 ?")


async def test_images_survive_the_merging_of_messages_and_are_not_counted_as_text():
    first, second = "data:image/png;base64," + "A" * 90_000, "data:image/jpeg;base64,BBBB"
    async with connected(provider="mistral") as chat:
        chat.server.usage = None
        completion = await chat.ask(Message("user", "", images=(first,)), Message("user", "See?", images=(second,)))
    assert chat.server.images == [first, second]
    assert chat.server.last_prompt.endswith("See?")
    assert 2000 < completion.prompt_tokens < 2200


async def test_a_text_only_model_rejects_an_image_and_takes_the_words_alone():
    async with connected() as chat:
        chat.server.text_only = True
        with pytest.raises(ModelError, match="rejected"):
            await chat.ask(Message("user", "", images=("data:image/png;base64,AAAA",)))
        assert (await chat.ask()).message.text == "OK."
