"""Plain text to and from Jira's two formats: wiki markup, and the Atlassian Document Format."""

from typing import Any

from tools.tickets.marks import defused

FENCE = "{noformat}"
BLOCKS = {"paragraph", "heading", "codeBlock", "taskItem", "decisionItem", "blockCard", "mediaSingle", "mediaGroup"}


def to_wiki(text: str) -> str:
    """Between these fences nothing is markup but the fence itself."""
    inside = defused(text, r"\{noformat")
    return f"{FENCE}\n{inside}\n{FENCE}"


def to_document(text: str) -> dict[str, Any]:
    lines = ([{"type": "text", "text": line}] if line else [] for line in text.split("\n"))
    return {"type": "doc", "version": 1, "content": [{"type": "paragraph", "content": line} for line in lines]}


def from_document(document: dict[str, Any] | None) -> str:
    # A site that does not read `to_wiki` as markup gives the fences back.
    return _text(document or {}).strip().removeprefix(FENCE).removesuffix(FENCE)


def _text(node: dict[str, Any]) -> str:
    kind, attributes = node.get("type"), node.get("attrs", {})
    text: str = node.get("text") or attributes.get("text") or attributes.get("url") or ""
    links = [mark["attrs"]["href"] for mark in node.get("marks", []) if mark["type"] == "link"]
    text += "".join(f" ({link})" for link in links if link != text) + "".join(map(_text, node.get("content", [])))
    match kind:
        case "hardBreak":
            return "\n"
        case "listItem":
            return f"- {text}"
        case "media" | "mediaInline":
            return "[attachment]"
    return f"{text}\n" if kind in BLOCKS else text
