"""Whether the model can be reached, and calls tools."""

import time

from bot.agent import notes
from bot.agent.model import Message, Model, ModelError
from tools.findings import Finding
from tools.registry import ToolError
from tools.toolbox import Toolbox

FIXES = {
    "unavailable": ("cannot be reached", "Check OPENAI_BASE_URL, HTTPS_PROXY and SSL_CERT_FILE, and that it is up."),
    "quota": ("has no credit left", "Add credit, or raise the limit, at the provider."),
    "rejected": ("refused the request", "Check OPENAI_API_KEY, MODEL_NAME, MODEL_API and MODEL_PARAMS."),
    "overflow": ("cannot hold even the prompt", "Give it a context of 16,000 tokens or more."),
}
NO_CALL = "Choose a model that calls tools. vLLM and llama.cpp need flags for that: see docs/configuration.md."


async def check_model(model: Model, name: str, toolbox: Toolbox) -> list[Finding]:
    """With the real prompt and tools, so that a schema that the provider dislikes shows here. Nothing is run."""
    started, question = time.monotonic(), Message("user", notes.CHECK)
    try:
        completion = await model.complete(notes.system_prompt(), [question], toolbox.schemas, lambda _: None)
        calls = [toolbox.parse(call.name, call.arguments) for call in completion.message.calls]
    except ModelError as error:
        fault, fix = FIXES.get(error.kind, ("made no valid tool call", NO_CALL))
        return [Finding("fault", f"{name} {fault}.", fix)]
    except ToolError:
        calls = []
    if not calls:
        return [Finding("fault", f"{name} answered, but made no valid tool call.", NO_CALL)]
    return [Finding("ok", f"{name} made a valid tool call in {time.monotonic() - started:.1f} s.")]
