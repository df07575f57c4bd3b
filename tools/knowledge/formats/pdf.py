"""Reads the text of a PDF. It has no structure of its own, so short lines in large type are taken as headings."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO

from pypdf import PageObject, PdfReader
from pypdf.errors import FileNotDecryptedError, LimitReachedError

from tools.knowledge.formats.document import MAX_CHARACTERS, TOO_LONG, Document, Unusable

MAX_PAGES = 1000
MAX_DRAWING_MEGABYTES = 50
LONGEST_STAMP = 60
"""Scanners print their name or the date on each page, so a scan is not always without text."""
HEADING_SCALE = 1.15
LONGEST_HEADING = 120
GLYPHS = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "-", "•": "-", "\0": ""})
UNPACKS_TOO_FAR = "it unpacks to more than can be read safely"


@dataclass(frozen=True)
class Line:
    text: str
    size: int
    """Of its smallest type, in points. 0 for a link's address, which is not printed."""


def read_pdf(data: bytes) -> Document:
    try:
        reader = PdfReader(BytesIO(data))
        pages = list(_pages(reader))
    except FileNotDecryptedError:  # One that only forbids editing has an empty password, and opens.
        raise Unusable("it is encrypted; save it with no password") from None
    except LimitReachedError:
        raise Unusable(UNPACKS_TOO_FAR) from None
    sizes = Counter[int]()
    for line in (line for page in pages for line in page if line.size):
        sizes[line.size] += len(line.text)
    most_text = max((sum(len(line.text) for line in page if line.size) for page in pages), default=0)
    if not most_text or (most_text <= LONGEST_STAMP and all(page.images for page in reader.pages)):
        raise Unusable("it is scanned, or has no text; run it through OCR")
    [(body, _)] = sizes.most_common(1)
    large = sorted((size for size in sizes if size > body * HEADING_SCALE), reverse=True)
    text = "\n".join(_as_markdown(line, large) for page in pages for line in page)
    return Document(re.sub(r"\n{3,}", "\n\n", text).strip())


def _pages(reader: PdfReader) -> Iterator[list[Line]]:
    if len(reader.pages) > MAX_PAGES:
        raise Unusable(f"it has more than {MAX_PAGES:,} pages")
    unpacked = characters = 0
    for page in reader.pages:
        contents = page.get_contents()
        unpacked += 0 if contents is None else len(contents.get_data())
        if unpacked > MAX_DRAWING_MEGABYTES * 1_000_000:
            raise Unusable(UNPACKS_TOO_FAR)
        lines = _lines(page)
        characters += sum(len(line.text) for line in lines)
        if characters > MAX_CHARACTERS:
            raise Unusable(TOO_LONG)
        yield [*lines, *_links(page, lines)]


def _lines(page: PageObject) -> list[Line]:
    runs: list[list[Line]] = [[]]

    def visit(text: str, placing: list[float], setting: list[float], _font: object, size: float) -> None:
        # Some programs set all type at one point, and scale it by the two matrices.
        points = max(1, round(size * math.hypot(*placing[2:4]) * math.hypot(*setting[2:4])))
        first, *others = (Line(part, points) for part in text.translate(GLYPHS).split("\n"))
        runs[-1].append(first)
        runs.extend([other] for other in others)

    page.extract_text(visitor_text=visit)
    return [
        Line(" ".join("".join(run.text for run in line).split()), min(sizes))
        for line in runs
        if (sizes := [run.size for run in line if run.text.strip()])
    ]


def _links(page: PageObject, lines: list[Line]) -> list[Line]:
    """A link is a rectangle laid over the page, not part of the text, so its address follows the page."""
    annotations = (annotation.get_object() for annotation in page.annotations or ())
    actions = (annotation["/A"] for annotation in annotations if isinstance(annotation, dict) and "/A" in annotation)
    addresses = dict.fromkeys(str(action["/URI"]) for action in actions if "/URI" in action)
    return [
        Line(f"<{address}>", 0)
        for address in addresses
        if address.startswith(("https://", "http://")) and not any(address in line.text for line in lines)
    ]


def _as_markdown(line: Line, large: list[int]) -> str:
    if line.size in large and len(line.text) <= LONGEST_HEADING:
        return f"\n{'#' * min(large.index(line.size) + 1, 6)} {line.text}\n"
    return f"\\{line.text}" if line.text.startswith(("#", "```", "~~~")) else line.text  # A root prompt, say.
