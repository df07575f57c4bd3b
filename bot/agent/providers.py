"""What each provider needs in a request beyond the portable minimum."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

# Even a provider that needs nothing is listed: it may serve other makers' models, yet refuse their fields.
_DOMAINS = {
    "openai": ("openai.com",),
    "azure-openai": ("openai.azure.com", "openai.azure.us", "openai.azure.cn"),
    "azure": ("ai.azure.com", "cognitiveservices.azure.com"),
    "anthropic": ("anthropic.com",),
    "deepseek": ("deepseek.com",),
    "gemini": ("googleapis.com",),
    "groq": ("groq.com",),
    "mistral": ("mistral.ai",),
    "ollama": ("ollama.com",),
    "openrouter": ("openrouter.ai",),
    "qwen": ("aliyuncs.com",),
    "zhipu": ("bigmodel.cn", "z.ai"),
}
_GPT = re.compile(r"gpt-\d|o\d")
# From 5.4 these take tools only with reasoning off. The other GPT models refuse "none".
_TAKES_EFFORT_NONE = re.compile(r"gpt-(5\.[1-6]|6-luna|6-sol)(?!.*-(pro|codex|chat))")
_REASONS = re.compile(r"(gpt-[5-9]|o\d)(?!.*-chat)")
# With the maker in front, as in "openai/gpt-6-astra", the name is a gateway's, which may translate.
_NEEDS_RESPONSES = re.compile(r"gpt-6(\.\d+)?-astra|gpt-6\.1-sol")
_TAKES_BREAKPOINTS = re.compile(r"gpt-(5\.6|[6-9])")


@dataclass(frozen=True)
class Profile:
    parameters: dict[str, Any] = field(default_factory=dict)
    system_mark: dict[str, Any] = field(default_factory=dict)
    """Goes on the system prompt's text, so that every thread shares one cached copy of it."""
    blank_echo: dict[str, Any] = field(default_factory=dict)
    blank_call_echo: dict[str, Any] = field(default_factory=dict)
    """Stand-ins for the echo fields that this provider demands, on history that it did not write."""


def chat_profile(url: str, name: str) -> Profile:
    """The host decides. At a gateway, the name adds only what that model takes wherever it is served."""
    host, model = _provider_at(url), _model_in(name)
    # An Azure deployment can have any name, but Azure's OpenAI hosts serve nothing else.
    is_gpt = host in ("openai", "azure-openai") or (host in ("azure", None) and bool(_GPT.match(model)))
    is_deepseek = host == "deepseek" or (host is None and model.startswith("deepseek-"))
    is_gemini = host in ("gemini", None) and model.startswith("gemini-")

    parameters, system_mark = _caching(host, model)
    if is_gpt or is_deepseek or is_gemini or host not in ("mistral", None):
        parameters["stream_options"] = {"include_usage": True}
    if is_gpt:
        parameters["store"] = False
    if _TAKES_EFFORT_NONE.match(model):
        parameters["reasoning_effort"] = "none"
    if host == "deepseek" and "reasoner" not in model:
        parameters["thinking"] = {"type": "disabled"}

    unsigned = {"google": {"thought_signature": "skip_thought_signature_validator"}}
    return Profile(
        parameters,
        system_mark,
        blank_echo={"reasoning_content": ""} if is_deepseek else {},
        blank_call_echo={"extra_content": unsigned} if is_gemini else {},
    )


def responses_profile(url: str, name: str) -> Profile:
    model = _model_in(name)
    parameters, system_mark = _caching(_provider_at(url), model)
    parameters["store"] = False
    if _REASONS.match(model):  # A model that does not reason refuses both fields.
        parameters["include"] = ["reasoning.encrypted_content"]
        if "-pro" not in model:  # These take only the higher efforts.
            parameters["reasoning"] = {"effort": "low"}
    return Profile(parameters, system_mark)


def needs_responses(name: str) -> bool:
    """Whether the model is known to refuse tools on Chat Completions."""
    return bool(_NEEDS_RESPONSES.match(name.lower()))


def _caching(host: str | None, model: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The request's parameters, and the system prompt's mark."""
    if host != "openai":
        return {}, {}
    mark = {"prompt_cache_breakpoint": {"mode": "explicit"}} if _TAKES_BREAKPOINTS.match(model) else {}
    return {"prompt_cache_key": "deskhand"}, mark


def _model_in(name: str) -> str:
    return name.lower().rpartition("/")[2]  # Gateways put the maker first, as in "openai/gpt-6-luna".


def _provider_at(url: str) -> str | None:
    host = f".{urlsplit(url).hostname}"
    for provider, domains in _DOMAINS.items():
        if any(host.endswith(f".{domain}") for domain in domains):
            return provider
    return None
