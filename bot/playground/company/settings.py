"""The demo's settings: a listed few are the user's, and all others are its own, so it reaches nothing real."""

from pathlib import Path

from bot.playground.company.cast import IT_STAFF
from bot.playground.server import StandIn
from bot.settings import Settings, load_settings

BORROWED = frozenset(
    {"openai_api_key", "openai_base_url", "model_name", "model_api", "model_params", "turn_seconds", "history_tokens"}
    | {"kb_path", "kb_sync_seconds", "embedding_model", "embedding_base_url", "embedding_api_key"}
    | {"model_wait_seconds", "read_images", "https_proxy", "no_proxy", "ssl_cert_file"}
)
ARTICLES = Path(__file__).with_name("articles")


def demo_settings(slack: StandIn, data_dir: Path) -> Settings:
    # A value that is passed outranks the environment and `.env`. So every other setting is passed its default.
    defaults = {
        name: field.get_default(call_default_factory=True, validated_data={})
        for name, field in Settings.model_fields.items()
        if name not in BORROWED
    }
    own = {
        "slack_bot_token": slack.bot_token,
        "slack_app_token": slack.app_token,
        "slack_api_url": slack.api_url,
        "data_dir": data_dir,
        "port": 0,
        "shutdown_seconds": 0.2,
        "poll_seconds": 1,  # So that what the agent does has reached the employee by the time you switch to them.
        "it_channel": IT_STAFF,
        "tool_modules": "bot.playground.company.own_tools",
        "access_catalogue": Path(__file__).with_name("access.toml"),
    }
    settings = load_settings(**defaults | own)
    return settings.model_copy(update={"kb_path": settings.kb_path or ARTICLES})
