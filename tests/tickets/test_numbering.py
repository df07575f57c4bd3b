"""Ticket ids, as people type them and as models write them."""

import pytest

from tools.tickets.numbering import Numbering


@pytest.mark.parametrize(
    "typed",
    ["IT-1001", "it-1001", "#1001", "IT 1001", "it1001", " 1001 ", "ticket #IT-1001", "ＩＴ－１００１", "IT–1001"],
)
def test_an_id_is_understood_as_people_type_it(typed):
    assert Numbering("IT-").parse(typed) == "IT-1001"


@pytest.mark.parametrize("typed", ["", "IT-", "HR-1001", "1001 OR 1=1", "1001:comments", "IT-1001, IT-1002", "9" * 13])
def test_anything_else_is_no_id(typed):
    assert Numbering("IT-").parse(typed) is None


def test_other_systems_keep_their_own_form():
    assert Numbering("INC", width=7).parse("inc 10023") == "INC0010023"
    assert Numbering("").parse("#35") == "35"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Opened **IT-1001** and it-1002.", ["IT-1001", "IT-1002"]),
        ("ticket 1003, #1004 and IT 1005", ["IT-1003", "IT-1004", "IT-1005"]),
        ("工单号是1006，请查收IT-1007。", ["IT-1006", "IT-1007"]),
        ("Try it 100 times, step #2, 64-BIT-2024, colour #123abc, port 8080, https://a.example/#404", []),
    ],
)
def test_ticket_numbers_are_told_from_other_numbers(text, named):
    assert Numbering("IT-").named_in(text) == named
