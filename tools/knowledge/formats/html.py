"""Reads HTML, which is also what Word documents, Confluence pages and Guide articles pass through."""

import re
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup, Tag
from bs4.element import PreformattedString
from markdownify import MarkdownConverter

from tools.knowledge.formats.document import Document
from tools.knowledge.formats.templates import as_published
from tools.knowledge.formats.text import read_text

UNSEEN = "head, title, script, style, template, noscript, svg, select, [hidden]:not([role=tabpanel])"
SURROUNDINGS = "nav, [role=navigation], [role=banner], [role=contentinfo], body > footer"
NOT_DISPLAYED = re.compile(r"display\s*:\s*none", re.IGNORECASE)
LINK_SCHEMES = ("", "http", "https", "mailto", "tel")
URL_BREAKERS = str.maketrans({" ": "%20", "(": "%28", ")": "%29"})
MAX_SPAN = 100


def read_html(data: bytes) -> Document | None:
    if not (file := read_text(data)):
        return None
    # With front matter, it is a template.
    page = parse(as_published(file.text) if file.has_front_matter else file.text)
    if page.select_one('head > meta[http-equiv="refresh" i][content*="url" i]'):
        return None
    tab = page.select_one("head > title")  # It tends to carry the site's name too, so a main heading comes first.
    canonical = page.select_one('link[rel="canonical" i][href]')
    url = file.url or (str(canonical["href"]) if canonical else "")
    _remove_unseen(page.body or page)
    main = page.select_one("main, [role=main]") or page
    text = to_markdown(main, url)
    heading = main.h1 or tab
    return Document(text, file.title or (heading.get_text().strip() if heading else ""), url)


def parse(html: str) -> BeautifulSoup:
    # lxml, unlike Python's own parser, closes the <li> and <td> that people leave open. The doctype stops
    # Beautiful Soup from warning about text that looks like XML or like an address.
    return BeautifulSoup(f"<!doctype html>{html}", "lxml")


def to_markdown(page: Tag, url: str = "") -> str:
    """Links are made absolute against `url`. Changes `page`."""
    _remove_unseen(page)
    for surrounding in page.select(SURROUNDINGS):
        surrounding.extract()
    for picture in page.find_all("img"):
        picture.replace_with(str(picture.get("alt", "")))
    for link in page.find_all("a", href=True):
        if link.get_text(strip=True) in ("#", "¶", "§"):  # Site generators put one beside each heading.
            link.clear()
        link.attrs = {"href": _address(str(link["href"]), url)}
    for summary in page.find_all("summary"):
        summary.name = "p"
    for table in page.find_all("table"):
        _straighten(table)
    converter = MarkdownConverter(
        heading_style="atx",
        bullets="-",
        table_infer_header=True,
        escape_underscores=False,  # People search for, and copy, names such as HTTP_PROXY.
        escape_asterisks=False,
        wrap=True,  # With no width, this joins the lines that the source happened to break.
        wrap_width=None,
    )
    return converter.convert_soup(page).replace("\xa0", " ").strip()


def _remove_unseen(page: Tag) -> None:
    comments = [node for node in page.descendants if isinstance(node, PreformattedString)]  # And `<?…?>` and the like.
    for unseen in (*comments, *page.select(UNSEEN), *page.find_all(style=NOT_DISPLAYED)):
        unseen.extract()


def _address(href: str, base: str) -> str:
    """Empty for what nobody could follow from Slack, which leaves the link's words."""
    try:
        address = urljoin(base, href.strip())
        is_followable = urlsplit(address).scheme in LINK_SCHEMES and not address.startswith("#")
    except ValueError:
        return ""
    return address.translate(URL_BREAKERS) if is_followable else ""


def _straighten(table: Tag) -> None:
    """A Markdown table is a plain grid, with one line to a row."""
    rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    grid = [list(row.find_all(("td", "th"), recursive=False)) for row in rows]
    if table.table or sum(map(len, grid)) == 1:  # It only lays out the page, or draws a box.
        for part in (table, *rows, *(cell for cells in grid for cell in cells)):
            part.name = "div"
        return
    for text in table.find_all(string=re.compile(r"\|")):
        text.replace_with(text.replace("|", r"\|"))
    for columns in table.find_all("colgroup"):  # Before the first row, it would cost the table its header.
        columns.extract()
    _repeat_merged_cells(rows, grid)


def _repeat_merged_cells(rows: list[Tag], grid: list[list[Tag]]) -> None:
    """Otherwise the cells beside one that spans rows would slide under the wrong headings."""
    above: dict[int, tuple[Tag, int]] = {}
    for row, cells in zip(rows, grid, strict=True):
        column = 0
        while cells or column in above:
            if column in above:
                original, rows_left = above.pop(column)
                cell = Tag(name="td", attrs={"colspan": str(_span(original, "colspan"))})
                cell.string = original.get_text(" ")
            else:
                cell = cells.pop(0)
                rows_left = _span(cell, "rowspan")
            row.append(cell)
            if rows_left > 1:
                above[column] = cell, rows_left - 1
            column += _span(cell, "colspan")


def _span(cell: Tag, attribute: str) -> int:
    value = str(cell.get(attribute, ""))
    return min(max(int(value), 1), MAX_SPAN) if value.isdecimal() else 1
