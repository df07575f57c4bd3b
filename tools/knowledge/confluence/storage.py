"""Reads Confluence's storage format: XHTML with elements of its own for macros, links and tasks."""

import re
from html import escape
from urllib.parse import quote, quote_plus

from bs4 import BeautifulSoup, Tag

from tools.knowledge.formats.html import to_markdown

CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
MACROS = ("ac:structured-macro", "ac:macro")
CODE_MACROS = ("code", "noformat")
OPEN_MACROS = (
    *CODE_MACROS,
    *("column", "details", "excerpt", "expand", "info", "note", "panel", "section", "status", "tip", "toc-zone"),
    "warning",
)
"""Any other is left out: add-ons have macros that show their body to some groups only."""
UNSEEN = ("ac:parameter", "ac:placeholder", "ac:task-id", "ac:task-uuid", "ac:task-status", "ac:adf-attribute")
AS_HTML = {
    "ac:task-list": "ul",
    "ac:task": "li",
    "ac:adf-fallback": "div",
    "ac:layout-cell": "div",
    "ac:rich-text-body": "div",
    "ac:plain-text-body": "pre",
}


def storage_to_markdown(storage: str, *, url: str, wiki: str, space: str) -> str:
    # HTML parsers drop CDATA, which is where code is kept. Python's own honours `<ri:page />`.
    page = BeautifulSoup("<div>" + CDATA.sub(lambda match: escape(match[1]), storage), "html.parser")
    for macro in page.find_all(MACROS):
        _open_macro(macro)
    for extension in page.find_all("ac:adf-extension"):  # It holds its content twice.
        is_an_apps = extension.find("ac:adf-node", type=re.compile("extension", re.IGNORECASE))  # Like other macros.
        extension.replace_with("" if is_an_apps else extension.find("ac:adf-fallback") or "")
    for link in page.find_all("ac:link"):
        _as_anchor(link, wiki, space)
    for picture in page.find_all("ac:image"):
        picture.replace_with(str(picture.get("ac:alt", "")))
    for date in page.find_all("time", datetime=True):
        date.string = str(date["datetime"])
    for unseen in page.find_all(UNSEEN):
        unseen.extract()
    for element in page.find_all(list(AS_HTML)):
        element.name = AS_HTML[element.name]
    return to_markdown(page, url)


def _open_macro(macro: Tag) -> None:
    if macro.get("ac:name") not in OPEN_MACROS:
        macro.extract()
        return
    macro.name = "span" if macro["ac:name"] == "status" else "div"
    if title := macro.find("ac:parameter", {"ac:name": "title"}, recursive=False):
        title.name = "strong"


def _as_anchor(link: Tag, wiki: str, space: str) -> None:
    """Pages are linked by title, not by address."""
    link.name = "a"
    if page := link.find("ri:page", {"ri:content-title": True}, recursive=False):
        words = str(page["ri:content-title"])
        link["href"] = f"{wiki}/display/{quote(str(page.get('ri:space-key', space)))}/{quote_plus(words)}"
    elif attachment := link.find("ri:attachment", recursive=False):
        words = str(attachment.get("ri:filename", ""))
    else:
        return
    if not link.get_text(strip=True):
        link.string = words
