"""The stand-ins' judge does find fault."""

import pytest

from tests.support.openapi import Spec
from tests.support.shared import shared


@pytest.mark.parametrize(
    ("request_made", "told"),
    [
        (("PUT", "/api/v2/tickets/1", {}, {"ticket": {"status": "done"}}), "'done' is not one of"),
        (("PUT", "/api/v2/tickets/1", {}, {"ticket": {"comment": {"publik": True}}}), "no field publik"),
        (("GET", "/api/v2/tickets/IT-1"), "is not of type 'integer'"),
        (("GET", "/api/v2/tickets", {"external": "k"}), "no parameter external"),
        (("GET", "/api/v2/tickets/show_many"), "ids is missing"),
        (("GET", "/api/v2/ticket"), "no such operation"),
    ],
)
def test_a_request_that_the_vendors_file_forbids_is_named(request_made, told):
    shared("contracts/openapi")
    (fault,) = Spec("zendesk-support").faults(*request_made)
    assert told in fault
