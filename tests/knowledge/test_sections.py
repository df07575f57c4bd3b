"""Cutting an article up loses nothing, and keeps together what is read together."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.knowledge.sections import split

STEPS = "\n```\nrun --the --next --part\n```\n\n".join(f"{n}. Do step {n} with care.\n" for n in range(1, 41))
CODE = "```sh\n" + "# not a heading\n\nrun --again\n" * 70 + "```\n"
TABLE = "| Code | Meaning |\n|---|---|\n" + "| 809 | The port is blocked |\n" * 70
PROSE = "Words fill the page. " * 45 + "\n\n"


def test_a_section_knows_the_headings_above_it():
    sections = split("# VPN\n## Mac\nOne\n### Errors\nTwo\n## Windows\nThree")
    assert [(section.headings, section.text) for section in sections] == [
        (("VPN", "Mac"), "# VPN\n## Mac\nOne\n"),
        (("VPN", "Mac", "Errors"), "### Errors\nTwo\n"),
        (("VPN", "Windows"), "## Windows\nThree\n"),
    ]


@pytest.mark.parametrize("block", [STEPS, CODE, TABLE], ids=["steps", "code", "table"])
def test_steps_code_and_tables_stay_whole(block):
    assert any(block in section.text for section in split(f"{PROSE}{block}\n{PROSE}"))


@pytest.mark.parametrize("sentence", ["Words fill the page. ", "请重新启动电脑。"])
def test_a_long_paragraph_is_cut_between_sentences(sentence):
    for section in split(sentence * 500):
        assert len(section.text) <= 1500
        assert section.text.startswith(sentence)


@given(st.lists(st.sampled_from([STEPS, CODE, TABLE, PROSE, "# H\n", "# H\n" * 99, "x" * 5000, "\n"])))
def test_sections_are_bounded_and_add_up_to_the_article(parts):
    text = "Start\n" + "".join(parts)
    sections = split(text)
    assert "".join(section.text for section in sections) == text + "\n"
    assert max(len(section.text) for section in sections) <= 5500
