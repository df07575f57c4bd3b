"""Reads Word documents as they print: tracked changes accepted, and comments and hidden text left out."""

from io import BytesIO
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

import mammoth  # type: ignore[import-untyped]

from tools.knowledge.formats.document import Document, Unusable
from tools.knowledge.formats.html import parse, to_markdown

MAX_UNPACKED_MEGABYTES = 20
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
STRICT_W = "{http://purl.oclc.org/ooxml/wordprocessingml/main}"
BODIES = ("word/document", "word/footnotes", "word/endnotes")
WRAPPERS = {W + name for name in ("fldSimple", "dir", "bdo", "ruby", "rubyBase")}
STEP = "deskhand-step-"
STYLES = "\n".join(
    ["p[style-name='Title'] => h1:fresh", *(f"p[style-name='toc {level}'] => !" for level in range(1, 10))]
)


def read_word(data: bytes) -> Document:
    if data.startswith(COMPOUND_FILE):  # Word uses the old container for both.
        raise Unusable("it is encrypted, or is an old .doc file; save it as DOCX with no password")
    parts = _xml_parts(data)
    numbering, styles = (_tree(parts.get(f"word/{name}.xml", b"<none/>")) for name in ("numbering", "styles"))
    repacked = BytesIO()
    with ZipFile(repacked, "w") as archive:
        for name, part in parts.items():
            is_body = name.startswith(BODIES) and name.endswith(".xml")
            archive.writestr(name, _prepared(_tree(part), numbering, styles) if is_body else part)
    no_picture = mammoth.images.img_element(lambda _picture: {})
    page = parse(mammoth.convert_to_html(repacked, style_map=STYLES, convert_image=no_picture).value)
    for mark in page.select(f'ol:not(li ol) > li:first-child a[id^="{STEP}"]'):
        mark.find_parents("ol")[0]["start"] = str(mark["id"]).removeprefix(STEP)
    return Document(to_markdown(page))


def _xml_parts(data: bytes) -> dict[str, bytes]:
    with ZipFile(BytesIO(data)) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
        if sum(part.file_size for part in parts) > MAX_UNPACKED_MEGABYTES * 1_000_000:
            raise Unusable(f"it unpacks to more than {MAX_UNPACKED_MEGABYTES} MB, pictures apart")
        # A zip bomb may understate its size. Only a read of a given length, by these methods, stops there.
        bounded = (part for part in parts if part.compress_type in (ZIP_STORED, ZIP_DEFLATED))
        return {part.filename: archive.open(part).read(part.file_size) for part in bounded}


def _tree(xml: bytes) -> Element:
    """Word's "Strict Open XML" has the same elements under another namespace."""
    root = fromstring(xml)
    if root.tag.startswith(STRICT_W):
        for element in root.iter():
            element.tag = element.tag.replace(STRICT_W, W)
            element.attrib = {name.replace(STRICT_W, W): value for name, value in element.items()}
    return root


def _prepared(body: Element, numbering: Element, styles: Element) -> bytes:
    """Mammoth shows hidden text, drops what `WRAPPERS` hold, and starts again at 1 after a picture between steps."""
    by_id = {style.get(f"{W}styleId"): style for style in styles.iter(f"{W}style")}
    for paragraph in body.iter(f"{W}p"):
        for run in paragraph.iter(f"{W}r"):
            if _is_hidden(run, [_value(run, "rPr/rStyle"), _value(paragraph, "pPr/pStyle")], by_id):
                run.clear()
    for wrapper in [element for element in body.iter() if element.tag in WRAPPERS]:
        _open_wrapper(wrapper)
    _bookmark_steps(body, numbering, styles)
    return bytes(tostring(body))


def _is_hidden(run: Element, uses: list[str | None], styles: dict[str | None, Element]) -> bool:
    """The nearest word decides: the run's own, then that of its styles and of those that they are based on."""
    holders = [run]
    for name in uses:
        while (style := styles.get(name)) is not None and style not in holders:
            holders.append(style)
            name = _value(style, "basedOn")
    marks = (mark for holder in holders if (mark := holder.find(f"{W}rPr/{W}vanish")) is not None)
    return next((mark.get(f"{W}val") not in ("0", "false", "off") for mark in marks), False)


def _open_wrapper(wrapper: Element) -> None:
    """Mammoth reads through a smart tag, and finds a field's link only in the long form of a field."""
    wrapper.tag = f"{W}smartTag"
    if instruction := wrapper.get(f"{W}instr"):
        opening = Element(f"{W}r")
        SubElement(opening, f"{W}fldChar", {f"{W}fldCharType": "begin"})
        SubElement(opening, f"{W}instrText").text = instruction
        SubElement(opening, f"{W}fldChar", {f"{W}fldCharType": "separate"})
        wrapper.insert(0, opening)
        SubElement(SubElement(wrapper, f"{W}r"), f"{W}fldChar", {f"{W}fldCharType": "end"})


def _bookmark_steps(body: Element, numbering: Element, styles: Element) -> None:
    """Word counts along each abstract list, and starts again where a use of that list says so."""
    by_style = {style.get(f"{W}styleId"): _value(style, "pPr/numPr/numId") for style in styles.iter(f"{W}style")}
    lists = {use.get(f"{W}numId"): _value(use, "abstractNumId") for use in numbering.iter(f"{W}num")}
    restarts = {use.get(f"{W}numId"): _value(use, "lvlOverride/startOverride") for use in numbering.iter(f"{W}num")}
    upcoming = {
        each.get(f"{W}abstractNumId"): int(_value(each, "lvl/start") or 1) for each in numbering.iter(f"{W}abstractNum")
    }
    for paragraph in body.iter(f"{W}p"):
        use = _value(paragraph, "pPr/numPr/numId") or by_style.get(_value(paragraph, "pPr/pStyle"))
        is_deleted = paragraph.find(f"{W}pPr/{W}rPr/{W}del") is not None
        if lists.get(use) in upcoming and _value(paragraph, "pPr/numPr/ilvl") in (None, "0") and not is_deleted:
            number = int(restarts.pop(use, None) or upcoming[lists[use]])
            upcoming[lists[use]] = number + 1
            paragraph.append(Element(f"{W}bookmarkStart", {f"{W}name": f"{STEP}{number}"}))


def _value(element: Element, path: str) -> str | None:
    found = element.find("/".join(W + step for step in path.split("/")))
    return None if found is None else found.get(f"{W}val")
