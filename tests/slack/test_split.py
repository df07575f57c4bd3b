"""Long answers are cut at natural borders, with nothing lost and nothing brought to life."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.slack.safe_text import safe_text
from bot.slack.split import split
from tests.slack.test_safe_text import MARKDOWN, OK, assert_safe, hostile

limits = st.integers(100, 200)
prose = st.lists(st.sampled_from(["word ", "中文", "\n", "\n\n", "`a b` ", f"[a b]({OK}) ", "x" * 70]), max_size=40)
code = st.lists(st.sampled_from(["echo ", "\n", "\n\n", "y" * 70]), max_size=30)
sections = st.tuples(prose.map("".join), code.map("".join)).map(lambda p: "{}\n```sh\n{}\n```\n".format(*p))


def code_in(markdown):
    return "".join(token.content for token in MARKDOWN.parse(markdown) if token.info == "sh")


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("text", ["", " a \n", "x" * 11_000])
def test_text_that_fits_is_unchanged(text):
    assert split(text) == [text]


@pytest.mark.parametrize(
    ("first", "rest"),
    [
        ("a" * 55 + "\n\n", "b" * 10 + "\n" + "c " * 30),
        ("a\n\n" + "b" * 55 + "\n", "c " * 30),
        ("a\n" + "b" * 70 + " ", "c" * 40),
        ("a" * 92, "a" * 20),
        ("中" * 100, "文" * 20),
        ("a" * 70 + " ", "`curl -s https://intranet/a/long/path`"),
        ("a" * 70 + " ", f"[the long guide]({OK})"),
    ],
    ids=["paragraph", "line", "word", "hard", "chinese", "inline code", "link"],
)
def test_the_cut_is_at_the_best_border_in_the_second_half(first, rest):
    assert split(first + rest, 100) == [first, rest]


def test_a_fence_is_closed_and_reopened_with_its_language():
    line = "  echo " + "x" * 30 + "\n"
    assert split(f"  ```sh\n{line * 3}  ```", 100) == [f"  ```sh\n{line * 2}  ```", f"  ```sh\n{line}  ```"]


@pytest.mark.parametrize("word", ["@heretic", "x@here", "\\`https[:]//x", f"`{'a' * 50} https://evil.example`", OK])
def test_a_hard_cut_brings_nothing_to_life(word):
    for padding in range(30, 100):
        for part in split("," * padding + word + "," * 100, 100):
            assert_safe(part)


def test_a_limit_with_no_room_for_fences_is_refused():
    with pytest.raises(ValueError, match="at least 100"):
        split("a" * 50, 10)


@given(st.lists(sections, min_size=1, max_size=3).map("".join), limits)
def test_parts_fit_and_nothing_is_lost(text, limit):
    parts = split(text, limit)
    assert all(len(part) <= limit and part.count("```") % 2 == 0 for part in parts)
    assert len(parts[0]) >= min(len(text), limit // 2)
    assert squeezed("".join(map(code_in, parts))) == squeezed(code_in(text))
    markup = re.compile(r"```sh|[\s`\\\[\]]")
    assert markup.sub("", "".join(parts)) == markup.sub("", text)


@given(st.lists(hostile(), min_size=2, max_size=4).map("".join), limits)
def test_every_part_is_as_safe_as_the_whole(text, limit):
    for part in split(safe_text(text, [OK]), limit):
        assert len(part) <= limit
        assert_safe(part)
