"""Files as people save them become articles, or are named with the reason why not."""

import os
from pathlib import Path

import pytest

from tools.knowledge.folder import Folder
from tools.knowledge.source import Article, Skipped

VPN = "---\ntitle: VPN 指南\nurl: https://wiki.example/vpn\n---\n\n# Connect\n\n1. Open it.\n2. Sign in.\n"


async def read(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return await Folder(folder).read()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("vpn.md", VPN),
        ("vpn.md", VPN.replace("\n", "\r\n")),
        ("vpn.md", "\ufeff" + VPN),
        ("网络 help/VPN 指南.MD", VPN),
        ("vpn.TXT", VPN),
    ],
    ids=["clean", "crlf", "bom", "name", "text"],
)
async def test_every_way_of_saving_gives_the_same_article(tmp_path, name, content):
    assert await read(tmp_path, {name: content}) == [
        Article("VPN 指南", "https://wiki.example/vpn", "# Connect\n\n1. Open it.\n2. Sign in.")
    ]


@pytest.mark.parametrize(
    ("content", "title"),
    [
        ("---\ntitle: 1.10\n---\n# Heading", "1.10"),
        ("---\nurl: /not/absolute\n---\n# Heading", "Heading"),
        ("```\n# a comment\n```\n\n## **Q&amp;A** on `ssh`", "Q&A on ssh"),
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
        ("manual.PDF", b"%PDF", "Markdown and text"),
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


async def test_a_missing_folder_is_named(tmp_path):
    [skipped] = await Folder(tmp_path / "gone").read()
    assert Path(skipped.source).name == "gone"
    assert "No such file" in skipped.cause
