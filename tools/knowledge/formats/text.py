"""Reads text files, and the front matter that gives their title and address or keeps them out."""

import html
import re
import tomllib
from dataclasses import replace
from io import BytesIO, TextIOWrapper

import yaml

from tools.knowledge.formats.document import Document, Unusable
from tools.knowledge.formats.templates import as_published

FRONT_MATTER = re.compile(r"\s*^(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
NOT_UTF8 = "it is not UTF-8 text; save it as UTF-8"


def read_markdown(data: bytes) -> Document | None:
    document = read_text(data)
    return document and replace(document, text=as_published(document.text))


def read_text(data: bytes) -> Document | None:
    try:
        text = TextIOWrapper(BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise Unusable(NOT_UTF8) from None
    if "\0" in text:  # English in UTF-16 with no byte-order mark happens to be valid UTF-8.
        raise Unusable(NOT_UTF8)
    # Pasted text has no-break spaces, after which `#` is no heading and `1.` no step.
    whole = text.replace("\xa0", " ")
    fields, text = _split_front_matter(whole)
    if _is_draft(fields) or "redirect_to" in fields:
        return None
    title = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), fields.get("title", ""))
    return Document(text, title, fields.get("url") or fields.get("permalink", ""), has_front_matter=text != whole)


def _split_front_matter(text: str) -> tuple[dict[str, str], str]:
    if not (match := FRONT_MATTER.match(text)):
        if re.match(r"\s*(---|\+\+\+)[ \t]*\n[a-z_]+ ?[:=] ", text):  # It may have said `draft`.
            raise Unusable("its front matter is never closed")
        return {}, text
    language = "YAML" if match[1] == "---" else "TOML"
    try:
        # The base loader keeps every value as written: the title `1.10` does not become the number 1.1.
        fields = (yaml.load(match[2], yaml.CBaseLoader) or {}) if language == "YAML" else tomllib.loads(match[2])
    except (yaml.YAMLError, tomllib.TOMLDecodeError):
        raise Unusable(f"its front matter is not valid {language}") from None  # It may have said `draft`.
    if not isinstance(fields, dict):  # Prose between two rules.
        return {}, text
    plain = {key.lower(): "" if isinstance(value, dict | list) else str(value).strip() for key, value in fields.items()}
    return plain, text[match.end() :]


def _is_draft(fields: dict[str, str]) -> bool:
    return (
        fields.get("draft", "").lower() in ("true", "yes", "on", "1")
        or fields.get("published", "").lower() in ("false", "no", "off", "0")
        or fields.get("status", "").lower() == "draft"
    )
