"""PDF and Word files become Markdown, or are named with the reason why not."""

import struct
import tracemalloc
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pypdf import PdfWriter
from pypdf.annotations import Link
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from tests.sources.files import read
from tools.knowledge.source import Article

USUAL = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"
GUIDE = [(24, "Printers"), (16, "Add one"), (11, "1. Open Settings."), (11, "2. Choose the nearest."), (11, "# lpstat")]


def saved(save):
    save(file := BytesIO())
    return file.getvalue()


def dictionary(**entries):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})


def pdf(lines, *, picture=False, padding=0, **encryption):
    writer = PdfWriter()
    page = writer.add_blank_page(600, 800)
    font = dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    scan = DecodedStreamObject()
    scan.update(dictionary(Subtype=NameObject("/Image")))
    pictures = dictionary(P=writer._add_object(scan)) if picture else dictionary()
    page[NameObject("/Resources")] = dictionary(Font=dictionary(F=font), XObject=pictures)
    drawing = "".join(f"BT /F {size} Tf 50 {750 - 30 * n} Td ({text}) Tj ET\n" for n, (size, text) in enumerate(lines))
    stream = DecodedStreamObject()
    stream.set_data(drawing.encode() + b" " * padding)
    page.replace_contents(stream.flate_encode(level=1))
    writer.add_annotation(0, Link(rect=(0, 0, 9, 9), url="https://print.example/"))
    if encryption:
        writer.encrypt(**encryption, algorithm="AES-128")
    return saved(writer.write)


def zipped(size):
    def save(file):
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("word/document.xml", b" " * size)

    return saved(save)


@pytest.mark.parametrize("lock", [{}, {"user_password": "", "owner_password": "x"}], ids=["open", "read-only"])
async def test_a_pdf_keeps_headings_steps_and_links(tmp_path, lock):
    text = "# Printers\n\n## Add one\n\n1. Open Settings.\n2. Choose the nearest.\n\\# lpstat\n<https://print.example/>"
    assert await read(tmp_path, {"打印 机.PDF": pdf(GUIDE, **lock)}) == [Article("Printers", "打印 机.PDF", text)]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("scan.pdf", lambda: pdf([], picture=True), "scanned"),
        ("stamped.pdf", lambda: pdf([(8, "Scanned with an app")], picture=True), "scanned"),
        ("locked.pdf", lambda: pdf(GUIDE, user_password="x"), "encrypted"),
        ("cut.pdf", lambda: pdf(GUIDE)[:200], "damaged"),
        ("bomb.pdf", lambda: pdf(GUIDE, padding=80_000_000), "unpacks"),
        ("bomb.docx", lambda: zipped(21_000_000), "unpacks to more than 20 MB"),
        ("locked.docx", lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "encrypted"),
        ("blank.docx", lambda: saved(docx.Document().save), "no text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_document_that_cannot_be_used_is_named_with_its_cause(tmp_path, name, make, cause):
    bad, good = await read(tmp_path, {name: make(), "z.md": "Text"})
    assert (bad.source, good.text) == (name, "Text")
    assert cause in bad.cause


async def test_a_zip_bomb_that_understates_its_size_is_not_unpacked(tmp_path):
    await read(tmp_path / "warm", {"a.docx": b"PK"})  # Imports take memory too.
    bomb = zipped(30_000_000).replace(struct.pack("<I", 30_000_000), struct.pack("<I", 1000))
    tracemalloc.start()
    [skipped] = await read(tmp_path / "kb", {"a.docx": bomb})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "damaged" in skipped.cause
    assert peak < 10_000_000


async def test_a_word_document_comes_out_as_it_prints(tmp_path):
    word = docx.Document()
    word.add_heading("VPN 指南", 0)
    word.add_heading("Connect", 2)
    word.add_paragraph("Open it.", "List Number")
    word.add_paragraph("Sign in.", "List Number").add_run(" The admin password is x.").font.hidden = True
    note = word.add_paragraph("See ")
    link = word.part.relate_to("https://it.example/vpn", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    for xml in (
        f'<w:hyperlink {nsdecls("w", "r")} r:id="{link}"><w:r><w:t>the portal</w:t></w:r></w:hyperlink>',
        f"<w:del {nsdecls('w')}><w:r><w:delText>, never</w:delText></w:r></w:del>",
        f"<w:ins {nsdecls('w')}><w:r><w:t>, always</w:t></w:r></w:ins>",
    ):
        note._p.append(parse_xml(xml))
    word.add_comment(note.runs[0], "Is this right?")
    word.add_paragraph("Approve it.", "List Number")
    table = word.add_table(2, 2)
    for at, text in enumerate(["System", "Client", "Mac", "Tunnel"]):
        table.cell(*divmod(at, 2)).text = text
    first = word.add_paragraph("Quit.", "List Number")
    numbering = word.part.numbering_part.element
    used = numbering.num_having_numId(word.styles["List Number"].element.pPr.numPr.numId.val)
    again = numbering.add_num(used.abstractNumId.val)
    again.add_lvlOverride(0).add_startOverride(1)
    first._p.get_or_add_pPr().get_or_add_numPr().get_or_add_numId().val = again.numId

    [article] = await read(tmp_path, {"a.DOCX": saved(word.save)})

    assert article.title == "VPN 指南"
    assert article.text.split("\n\n") == [
        "# VPN 指南",
        "## Connect",
        "1. Open it.\n2. Sign in.",
        "See [the portal](https://it.example/vpn), always",
        "3. Approve it.",
        "| System | Client |\n| --- | --- |\n| Mac | Tunnel |",
        "1. Quit.",
    ]


def with_runs(runs, note=None, namespace=USUAL):
    """The least that makes a Word document: "Test", then `runs`, in its text or in a footnote or endnote."""
    paragraph = f"<w:p><w:r><w:t>Test</w:t></w:r>{runs}</w:p>"
    body = f"<w:p><w:r><w:{note}Reference w:id='1'/></w:r></w:p>" if note else paragraph
    parts = {"document": f"<w:body>{body}</w:body>"}
    if note:
        parts[f"{note}s"] = f"<w:{note} w:id='1'>{paragraph}</w:{note}>"

    def save(file):
        with ZipFile(file, "w") as archive:
            for name, inner in parts.items():
                archive.writestr(f"word/{name}.xml", f"<w:{name} xmlns:w='{namespace}'>{inner}</w:{name}>")

    return saved(save)


@pytest.mark.parametrize("namespace", [USUAL, STRICT], ids=["usual", "strict"])
@pytest.mark.parametrize("note", [None, "footnote", "endnote"])
async def test_hidden_text_stays_out_wherever_word_keeps_it(tmp_path, note, namespace):
    run = "<w:r><w:rPr><w:vanish w:val='{}'/></w:rPr><w:t>{}</w:t></w:r>"
    runs = run.format("on", "Secret") + run.format("off", "Shown")
    [article] = await read(tmp_path, {"a.docx": with_runs(runs, note, namespace)})
    assert "Shown" in article.text
    assert "Secret" not in article.text


@pytest.mark.parametrize(
    ("around", "text"),
    [
        ("<w:fldSimple w:instr='REF step'>{}</w:fldSimple>", "VPN"),
        ("<w:fldSimple w:instr='HYPERLINK \"https://it.example/\"'>{}</w:fldSimple>", "[VPN](https://it.example/)"),
        ("<w:dir w:val='ltr'><w:bdo w:val='ltr'>{}</w:bdo></w:dir>", "VPN"),
        ("<w:r><w:ruby><w:rt><w:r><w:t>vee</w:t></w:r></w:rt><w:rubyBase>{}</w:rubyBase></w:ruby></w:r>", "VPN"),
    ],
    ids=["cross-reference", "link", "direction", "phonetic guide"],
)
async def test_words_inside_a_field_or_another_wrapper_are_kept(tmp_path, around, text):
    runs = around.format("<w:r><w:t>VPN</w:t></w:r>") + "<w:r><w:t>.</w:t></w:r>"
    [article] = await read(tmp_path, {"a.docx": with_runs(runs)})
    assert article.text == f"Test{text}."
