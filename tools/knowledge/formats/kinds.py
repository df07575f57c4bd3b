"""Which files are documents, how large each kind may be, and what reads it."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

from tools.knowledge.formats.document import MAX_CHARACTERS, TOO_LONG, Document, Unusable


@dataclass(frozen=True)
class Kind:
    name: str
    megabytes: int
    reader: str
    """Named, not imported: a folder of Markdown never loads the libraries for the rest."""

    def parse(self, data: bytes) -> Document | None:
        """None for a draft or a redirect."""
        read: Callable[[bytes], Document | None] = resolve_name(f"{__package__}.{self.reader}")
        try:
            document = read(data)
        except Unusable:
            raise
        except Exception:  # On a damaged file, parsers raise anything from KeyError to RecursionError.
            raise Unusable(f"it is damaged, or is not {self.name}") from None
        if document and len(document.text) > MAX_CHARACTERS:
            raise Unusable(TOO_LONG)
        return document


MARKDOWN = Kind("Markdown", 2, "text:read_markdown")
HTML = Kind("HTML", 5, "html:read_html")
KINDS = {
    ".md": MARKDOWN,
    ".markdown": MARKDOWN,
    ".txt": Kind("text", 2, "text:read_text"),
    ".html": HTML,
    ".htm": HTML,
    ".pdf": Kind("a PDF", 50, "pdf:read_pdf"),
    ".docx": Kind("a Word document", 50, "word:read_word"),
}
OTHER_DOCUMENTS = (
    *(".adoc", ".doc", ".docm", ".epub", ".gdoc", ".mdx", ".mht", ".mhtml", ".odp", ".ods", ".odt", ".one"),
    *(".pages", ".ppt", ".pptx", ".rst", ".rtf", ".xls", ".xlsx"),
)


def kind_of(suffix: str) -> Kind | None:
    """None for what was never meant as an article, such as a picture."""
    if suffix.lower() in OTHER_DOCUMENTS:
        raise Unusable("its format is not read; save it as Markdown, text, HTML, PDF or DOCX")
    return KINDS.get(suffix.lower())
