"""Files as people save them become articles, or are named with the reason why not."""

import errno
import os

import docx
import pytest

from tests.sources.files import read
from tests.support.shared import shared
from tools.knowledge.folder import Folder
from tools.knowledge.source import Article, Skipped, SourceError

VPN = "---\ntitle: VPN 指南\nurl: https://wiki.example/vpn\n---\n\n# Connect\n\n1. Open it.\n2. Sign in.\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("vpn.md", VPN),
        ("vpn.md", VPN.replace("\n", "\r\n")),
        ("vpn.md", "\ufeff" + VPN),
        ("vpn.md", VPN.replace(" ", "\xa0")),
        ("网络 help/VPN 指南.MD", VPN),
        ("vpn.TXT", VPN),
    ],
    ids=["clean", "crlf", "bom", "no-break spaces", "name", "text"],
)
async def test_every_way_of_saving_gives_the_same_article(tmp_path, name, content):
    assert await read(tmp_path, {name: content}) == [
        Article("VPN 指南", "https://wiki.example/vpn", "# Connect\n\n1. Open it.\n2. Sign in.")
    ]


@pytest.mark.parametrize(
    ("content", "title"),
    [
        ("---\ntitle: 1.10\n---\n# Heading\nText", "1.10"),
        ("---\nurl: /not/absolute\n---\n# Heading\nText", "Heading"),
        ("```\n# a comment\n```\n\n## **Q&amp;A** on `ssh`\nText", "Q&A on ssh"),
        ("---\ntitle: Scan&copy &amp; print\n---\nText", "Scan&copy & print"),
        ("Underlined\n===\nText", "Underlined"),
        ("---\nProse between rules.\n\n---\nText", "Desk phones"),
        ("Text", "Desk phones"),
    ],
)
async def test_the_title_is_front_matter_then_heading_then_file_name(tmp_path, content, title):
    [article] = await read(tmp_path, {"it/Desk phones.md": content})
    assert (article.title, article.source) == (title, "it/Desk phones.md")


async def test_drafts_hidden_files_and_pictures_stay_out_quietly(tmp_path):
    files = {
        "a.md": "---\ndraft: true\n---\nText",
        "b.md": "---\npublished: false\n---\nText",
        "c.md": "---\nStatus: Draft\n---\nText",
        "hugo.md": "+++\ndraft = true\n+++\nText",
        "spaced.md": "\n---\ndraft: true\n...\nText",
        "page.html": "---\ndraft: true\n---\n<p>Text</p>",
        "moved.md": "---\nredirect_to: /vpn/\n---\nThis page has moved.",
        "moved.html": '<meta http-equiv="Refresh" content="0; URL=/vpn/"><p>Redirecting</p>',
        "~$open.docx": "Lock",
        "_drafts/d.md": "Text",
        ".e.md": "Text",
        ".git/f.md": "Text",
        "g.png": b"\x89PNG",
        "kept.md": "---\ndraft: false\n---\nText",
    }
    assert await read(tmp_path / ".kb", files) == [Article("kept", "kept.md", "Text")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gbk.md", "打印机".encode("gbk"), "UTF-8"),
        ("utf16.txt", "Printer".encode("utf-16"), "UTF-8"),
        ("unmarked.txt", "Printer".encode("utf-16-le"), "UTF-8"),
        ("huge.md", "a" * 2_000_001, "2 MB"),
        ("matter.md", "---\ndraft: [true\n---\nText", "YAML"),
        ("empty.md", "---\ntitle: Moved\n---\n", "no text"),
        ("stub.md", "# VPN\n\n<!-- write this -->\n\n## Steps\n", "no text"),
        ("gbk.html", "<p>打印机</p>".encode("gbk"), "UTF-8"),
        ("manual.PDF", b"%PDF", "damaged"),
        ("manual.docx", b"PK", "damaged"),
        ("manual.doc", b"Text", "save it as"),
    ],
    ids=lambda value: repr(value[:12]),
)
async def test_a_bad_file_is_named_and_the_rest_is_read(tmp_path, name, content, cause):
    bad, good = await read(tmp_path, {name: content, "z.md": "Text"})
    assert bad.source == name
    assert cause in bad.cause
    assert good == Article("z", "z.md", "Text")


async def test_links_are_followed_once_and_never_out_of_the_folder(tmp_path):
    (tmp_path / "secret.md").write_text("Salaries")
    kb = tmp_path / "kb"
    kb.mkdir()
    links = {"out.md": "../secret.md", "up": "..", "alias.md": "it/real.md", "here": ".", "in.md": "..data/x"}
    for name, target in links.items():
        (kb / name).symlink_to(target)
    assert await read(kb, {"it/real.md": "Text", "..data/x": "Mounted"}) == [
        Article("in", "in.md", "Mounted"),
        Article("real", "it/real.md", "Text"),
        Skipped("out.md", "it is a link that leads out of the folder"),
        Skipped("up", "it is a link that leads out of the folder"),
    ]


async def test_what_cannot_be_opened_is_named(tmp_path):
    (tmp_path / "broken.md").symlink_to("gone.md")
    (tmp_path / "loop.md").symlink_to("loop.md")
    os.mkfifo(tmp_path / "pipe.md")
    assert [(type(found), found.source) for found in await Folder(tmp_path).read()] == [
        (Skipped, name) for name in ("broken.md", "loop.md", "pipe.md")
    ]


@pytest.mark.parametrize(
    ("base", "name", "matter", "address"),
    [
        (
            "https://git.example/kb/",
            "网 络/VPN #2.md",
            "",
            "https://git.example/kb/%E7%BD%91%20%E7%BB%9C/VPN%20%232.md",
        ),
        ("https://it.example/{page}/", "tools/vpn.md", "", "https://it.example/tools/vpn/"),
        ("https://it.example/{page}/", "tools/index.md", "", "https://it.example/tools/"),
        ("https://it.example/{page}.html", "tools/index.md", "", "https://it.example/tools/index.html"),
        ("https://it.example/kb/{page}/", "vpn.md", "permalink: /remote/", "https://it.example/kb/remote/"),
        ("https://it.example", "vpn.md", "url: https://wiki.example/1", "https://wiki.example/1"),
        ("https://it.example", "vpn.md", "url: javascript:alert(1)", "https://it.example/vpn.md"),
    ],
)
async def test_the_base_url_links_what_front_matter_does_not(tmp_path, base, name, matter, address):
    [article] = await read(tmp_path, {name: f"---\n{matter}\n---\nText"}, base)
    assert article.source == address


@pytest.mark.parametrize("clock_tick", [0, 60], ids=["old files", "files too new to trust their times"])
async def test_a_second_read_parses_only_what_changed(tmp_path, monkeypatch, clock_tick):
    monkeypatch.setattr("tools.knowledge.folder.CLOCK_TICK_SECONDS", clock_tick)
    await read(tmp_path, {"a.md": "Same", "b.md": "Old", "c.md": "Deleted", "d.md": "Withdrawn"})
    folder = Folder(tmp_path)
    before = await folder.read()
    (tmp_path / "b.md").write_text("New")
    (tmp_path / "c.md").unlink()
    (tmp_path / "d.md").write_text("---\ndraft: true\n---\nWithdrawn")
    same, edited = await folder.read()
    assert same is before[0]
    assert edited.text == "New"


async def test_a_missing_folder_is_an_error_not_an_empty_one(tmp_path):
    folder = Folder(tmp_path / "gone")
    with pytest.raises(SourceError, match=r"gone.*No such file"):
        await folder.read()
    assert [finding.verdict for finding in await folder.check()] == ["fault"]


async def test_an_unmounted_disk_is_an_error_but_deleting_every_article_is_not(tmp_path):
    kb = tmp_path / "kb"
    await read(kb, {"a.md": "Text"})
    folder = Folder(kb)
    await folder.read()
    assert [finding.verdict for finding in await folder.check()] == ["ok"]
    kb.rename(tmp_path / "disk")
    kb.mkdir()
    with pytest.raises(SourceError, match="mounted"):
        await folder.read()
    (tmp_path / "disk").replace(kb)
    (kb / "a.md").unlink()
    assert await folder.read() == []
    assert [finding.verdict for finding in await folder.check()] == ["warning"]


async def test_a_closed_subfolder_is_named_but_a_failing_disk_is_an_error(tmp_path, monkeypatch):
    await read(tmp_path, {"a.md": "Text", "hr/b.md": "Text"})
    scandir, code = os.scandir, errno.EACCES

    def failing(path):
        if str(path) == str(tmp_path / "hr"):
            raise OSError(code, os.strerror(code))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", failing)
    assert (await Folder(tmp_path).read())[1:] == [Skipped("hr", "it cannot be read: Permission denied")]
    code = errno.EIO
    with pytest.raises(SourceError, match="Input/output"):
        await Folder(tmp_path).read()


async def test_a_real_handbook_comes_out_without_its_tags_and_redirects():
    found = await Folder(shared("sample-kb/gsa-tts/pages")).read()
    assert [type(each) for each in found] == [Article] * 52
    assert [each.source for each in found if "{%" in each.text or "%}" in each.text] == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "Start code with ``` or ~~~ on a line.\n\nShown <!-- SECRET -->"),
        ("a.html", "---\nlayout: page\n---\n<p>Shown {% comment %}SECRET{% endcomment %}</p>"),
    ],
)
async def test_what_a_reader_never_sees_is_not_indexed(tmp_path, name, content):
    (article,) = await read(tmp_path, {name: content})
    assert ("Shown" in article.text, "SECRET" in article.text) == (True, False)


async def test_text_that_a_word_style_hides_is_not_indexed(tmp_path):
    document = docx.Document()
    document.styles.add_style("Aside", 1).font.hidden = True
    document.styles.add_style("Note", 1).base_style = document.styles["Aside"]
    document.add_paragraph("Shown")
    document.add_paragraph("SECRET", "Note")
    document.save(tmp_path / "a.docx")
    assert [article.text for article in await read(tmp_path, {})] == ["Shown"]


async def test_a_link_or_unclosed_front_matter_does_not_publish_a_draft(tmp_path):
    (tmp_path / "link.md").symlink_to("drafts/secret.md")
    (tmp_path / "mounted.md").symlink_to("..2027/mounted.md")
    files = {"drafts/secret.md": "Secret", "..2027/mounted.md": "Shown", "open.md": "---\ndraft: true\nSecret"}
    assert await read(tmp_path, files) == [
        Article("mounted", "mounted.md", "Shown"),
        Skipped("open.md", "its front matter is never closed"),
    ]
