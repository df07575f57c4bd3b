"""Text stays text: no ping, no link that was not allowed, and ordinary Markdown left alone."""

import re
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.slack.safe_text import SafeText, escape, inert, safe_text, urls_in

OK = "https://ok.example/a"
LINKS = [OK, "https://ok.example/A_(b)", "https://ok.example/VPN指南", "vpn.corp.com"]
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKDOWN.validateLink = lambda url: True  # Slack may accept schemes that this parser refuses.
PING = re.compile(r"<!(here|channel|everyone|subteam)|<[@#]\w|(?<![a-z0-9])@(here|channel)(?![a-z0-9])", re.I)
BARE_URL = re.compile(r"[a-z]+://\S*|(?<![\w@.])www\.\w\S*|(?<![\w@.-])evil\.example/\w\S*", re.A)

FRAGMENTS = [
    *"\n\n\n   `\\<>[]()|*_!@&.:/-#~a中。\t\r",
    *["\n\n", "    ", "``", "```", "\n```\n", "\n  ```sh\n", "\n~~~\n", "\n- ", "\n1. ", "\n> ", "\n-|-\n"],
    *["<!channel>", "<@U1>", "<#C1|x>", "@here", "here", "<!", "&#58;", "&#64;", "&lt;", "<div>", "]("],
    *[OK, f"[a]({OK})", f"]({OK})", f"<{OK}>", f"<{OK}|a b>", "https://evil.example/p?q=1", "https", "//"],
    *[
        "evil.example/p",
        "www.evil.example",
        "`https://evil.example/c`",
        "`a | https://evil.example`",
        "[1]: ",
    ],
]


def hostile(max_size=30):
    return st.lists(st.sampled_from(FRAGMENTS), min_size=3, max_size=max_size).map("".join)


def live_links(markdown):
    """What a Markdown parser links, and what a search for bare URLs would link outside code."""
    for block in MARKDOWN.parse(markdown):
        assert block.type != "html_block"
        in_link = False
        for token in block.children or []:
            assert token.type != "html_inline"
            if token.type in ("link_open", "image"):
                yield token.attrs.get("href", token.attrs.get("src"))
            if token.type in ("link_open", "link_close"):
                in_link = token.type == "link_open"
            if token.type == "text" and not in_link:
                yield from (url.rstrip(".,:;!?*_~'\")") for url in BARE_URL.findall(token.content))


def assert_safe(markdown):
    assert not PING.search(markdown)
    assert set(live_links(markdown)) <= {OK}


def stream(pieces, links=LINKS):
    safe = SafeText(links)
    return "".join(map(safe.feed, pieces)) + safe.flush()


@pytest.mark.parametrize(
    "ping",
    ["<!channel>", "<!here|here>", "<!subteam^S1|@it>", "<@U1>", "<#C1>", "@here", "_@Channel_", "@everyone"],
)
@pytest.mark.parametrize("place", ["{}", "请{}看", "`{}`", "```\n{}\n```", "\\{}", f"[{{}}]({OK})"])
def test_nothing_pings_even_in_code(ping, place):
    safe = stream(place.format(ping))
    assert ping not in safe
    assert ping in safe.replace("\u200b", "").replace("&lt;", "<").replace("\\|", "|")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("https://evil.example/p?q=1", "https[:]//evil[.]example/p?q=1"),
        ("[Reset](https://evil.example)", "[Reset] (https[:]//evil[.]example)"),
        ("![x](//evil.example/p.png)", "![x] (//evil[.]example/p[.]png)"),
        ("[a][1]\n\n[1]: /x", "[a][1]\n\n[1]\\: /x"),
        ("<https://evil.example|Reset>", "&lt;https[:]//evil[.]example|Reset>"),
        ("<ms-msdt:run>", "&lt;ms-msdt:run>"),
        ("[a](javascript:alert(1))", "[a] (javascript:alert(1))"),
        ("evil.example/*secret", "evil[.]example/*secret"),
        ("www.evil.example", "www[.]evil[.]example"),
        ("evil.example/p?q=1", "evil[.]example/p?q=1"),
        ("me@evil.example/p?q=1", "me@evil[.]example/p?q=1"),
        ("evil.com, secret.evil.ninja", "evil[.]com, secret[.]evil[.]ninja"),
        ("secret.evil.com@a.example/p", "secret[.]evil[.]com@a[.]example/p"),
        ("例子.com/p", "例子[.]com/p"),
        ("203.0.113.9/p?q=1", "203[.]0[.]113[.]9/p?q=1"),
        ("smb://files/x tel:5550100", "smb[:]//files/x tel[:]5550100"),
        ("https&#58;//evil&period;example", "https&amp;#58;//evil&amp;period;example"),
        (r"https\:\/\/evil\.example", r"https\\:\\/\\/evil\\.example"),
        (f"{OK}?q=secret", "https[:]//ok[.]example/a?q=secret"),
        (f"[a]({OK}/b)", "[a] (https[:]//ok[.]example/a/b)"),
        ("secret.vpn.corp.com", "secret[.]vpn[.]corp[.]com"),
    ],
)
def test_a_link_that_is_not_allowed_is_readable_but_dead(text, shown):
    assert safe_text(text, LINKS) == shown


@pytest.mark.parametrize(
    "text",
    [
        f"**{OK}**, ({OK}) or <{OK}>.",
        f"[VPN [new] guide]({OK}) and [`vpn.md`]({OK}) and [{OK}]({OK})",
        "[Wiki](https://ok.example/A_(b)) https://ok.example/VPN指南 on vpn.corp.com.",
        "Write to first.last@it.corp.co.uk or admin@here.com",
        "3. Third\n4. Fourth\n\n> Quoted\n> > twice\n\n---\nRun `a | b`",
        f"| a | b |\n|---|:-:|\n| `x` | {OK} |\n\nRun `ps | grep x`",
        "a < b, c <= d, R&D, e.g. v1.2.3 on 10.0.0.0/8",
        r"Run setup.exe, fix.sh, logs.tar.gz, Node.js/npm or C:\Windows\Microsoft.NET\v4 at \\server\share",
        "Run `curl https://intranet/x <input` or ``a`b``",
        "1. Run\n   ```sh\n   curl https://intranet/x <input && echo '<!DOCTYPE a> <# b #>'\n\n   ```\n2. Go",
        "请重启电脑，运行fix.sh和app.js文件，然后连接 VPN。",
    ],
)
def test_ordinary_markdown_is_unchanged(text):
    assert safe_text(text, LINKS) == stream(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (f"<{OK}|the guide>", f"[the guide]({OK})"),
        (f"见{OK}和{OK}", f"见{OK} 和{OK}"),
        (f"见{OK}。然后", f"见{OK} 。然后"),
        (f"见**{OK}**了解", f"见**{OK}** 了解"),
        (r"C:\Users\<name>", r"C:\Users\\&lt;name>"),
        ("`open https://evil.example\nx`", "\\`open https[:]//evil[.]example\nx\\`"),
        ("```\nunclosed", "```\nunclosed\n```"),
        ("~~~sh\na\n~~~", "```sh\na\n```"),
        ("````\n```\n````", "```\n`\u200b`\u200b`\n```"),
        ("- a\n  ```\nb\n```", "- a\n  ```\n  b\n  ```"),
        ("     ```\n       b\n     ```", "   ```\n     b\n   ```"),
        ("1. ```sh\n   b\n   ```", "1.\n   ```sh\n   b\n   ```"),
        ("a|b\n-|-\n`c | d`|e", "a|b\n-|-\n`c \\| d`|e"),
        ("`a | b`\n-|-", "`a | b`\n\n-|-"),
    ],
)
def test_what_could_be_read_two_ways_is_rewritten(text, shown):
    assert safe_text(text, LINKS) == shown


def test_first_words_come_out_at_once_and_only_unfinished_tokens_wait():
    assert SafeText().feed("Hello") == "Hello"
    assert SafeText().feed("你好，请") == "你好，请"
    safe = SafeText([OK])
    pieces = ["See <!cha", "nnel> [the gu", f"ide]({OK})", " now"]
    assert [safe.feed(piece) for piece in pieces] == ["See ", "&lt;!channel> ", "", f"[the guide]({OK}) now"]


def test_a_link_can_be_allowed_midway():
    safe = SafeText()
    before = safe.feed(f"{OK} ")
    safe.allow([OK])
    assert (before, safe.feed(f"{OK} ")) == ("https[:]//ok[.]example/a ", f"{OK} ")


def test_escape_leaves_no_ping_or_link():
    assert escape("<!here> @here & evil.com") == "&lt;!here&gt; @\u200bhere &amp; evil[.]com"


@pytest.mark.parametrize(
    ("text", "urls"),
    [
        (f"See {OK}. Or ({OK}), **{OK}**, '{OK}', `{OK}`, <{OK}|a>!", [OK]),
        (f"[{OK}]({OK}/b?c[]=1&d#e).", [OK, f"{OK}/b?c[]=1&d#e"]),
        ("([Wiki](https://ok.example/A_(b)))", ["https://ok.example/A_(b)"]),
        (f"见{OK}。（{OK}/b）或{OK}/c了解", [OK, f"{OK}/b", f"{OK}/c"]),
        (f"{OK}/指南，[指南]({OK}/VPN指南)", [f"{OK}/指南", f"{OK}/VPN指南"]),
        (f"{OK}和{OK}/b,{OK}/c", [OK, f"{OK}/b", f"{OK}/c"]),
        ("Use vpn.corp.com:443, not me@corp.com or setup.exe", ["vpn.corp.com:443"]),
    ],
)
def test_urls_are_found_as_a_model_would_repeat_them(text, urls):
    assert urls_in(text) == urls
    assert safe_text(" ".join(urls), urls) == " ".join(urls)


@settings(max_examples=150)
@given(hostile())
def test_output_is_the_same_under_every_chunk_split(text):
    whole = safe_text(text, LINKS)
    assert stream(text) == whole
    assert {stream([text[:cut], text[cut:]]) for cut in range(len(text))} == {whole}


@settings(max_examples=400)
@given(hostile())
def test_no_ping_and_no_other_link_survives(text):
    assert_safe(safe_text(text, [OK]))


@given(hostile())
def test_inert_text_needs_no_second_pass(text):
    assert inert(inert(text)) == inert(text)


@pytest.mark.parametrize("unit", ["a", "a.", "a-", "a@", "[", "[a](b:", "<a:", "\\`` ", " ", "://(", "&a"])
def test_hostile_input_takes_linear_time(unit):
    text = unit * (40_000 // len(unit))
    started = time.process_time()
    stream(text[at : at + 4] for at in range(0, len(text), 4))
    assert time.process_time() - started < 2  # A quadratic pass takes many times as long.
