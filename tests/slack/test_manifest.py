"""The manifest is valid, and the languages are complete."""

import json
import string

import jsonschema
import pytest
import yaml

from bot.slack.words import Languages
from tests.support.shared import ROOT, shared


def manifest():
    return yaml.safe_load((ROOT / "manifest.yml").read_text())


def test_the_manifest_is_valid_against_slacks_schema():
    jsonschema.validate(manifest(), json.loads(shared("contracts/openapi/slack-manifest.schema.json").read_text()))


def test_the_manifest_turns_on_the_agent_surface():
    assert manifest()["features"]["agent_view"]["suggested_prompts"]
    assert "agent_session_stopped" in manifest()["settings"]["event_subscriptions"]["bot_events"]


def test_the_manual_gives_the_reason_for_every_scope():
    manual = (ROOT / "docs" / "slack.md").read_text()
    assert [scope for scope in manifest()["oauth_config"]["scopes"]["bot"] if f"`{scope}`" not in manual] == []


@pytest.mark.parametrize("file", sorted((ROOT / "bot" / "slack" / "locales").glob("*.toml")), ids=lambda f: f.stem)
def test_each_language_has_every_phrase_with_the_same_blanks(file):
    def blanks(locale):
        own = Languages(None).words(locale).phrases.maps[0]
        return {name: {part[1] for part in string.Formatter().parse(text)} - {None} for name, text in own.items()}

    assert blanks(file.stem) == blanks("en")
