"""The calculator does arithmetic and nothing else, at a bounded cost."""

import math
import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools import ToolError
from tools.everyday.calculator import calculator


async def result_of(expression):
    return (await calculator.function(expression)).result


async def test_it_is_called_by_its_public_name(use):
    assert await use("calculator", expression=" sqrt(144) + 1 ") == {"result": 13}


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("2 + 3 * 4 - -1", 15),
        ("0.1 + 0.2", 0.3),
        ("7 // 2 + 7 % 2 + 7 / 2", 7.5),
        ("1234.56 - 1234", 0.56),
        ("floor(4.35 * 100)", 435),
        ("0.3 // 0.1 + 0.3 % 0.1", 3),
        ("factorial(10 / 2)", 120),
        ("2 * 3^2", 18),
        ("2**64 + 1", 18446744073709551617),
        ("2**-2", 0.25),
        ("1.0001**10000", 2.71814592682493),
        ("sin(radians(30)) + ln(e) + log(8, 2) + log10(100)", 6.5),
        ("round(2.5) + round(1250, -2)", 1303),
        ("round(2.675, 2)", 2.68),
        ("max(1, abs(-4), floor(pi))", 4),
        ("factorial(30)", math.factorial(30)),
        ("\uff08\uff13 + 1\uff09\xd7 6 ÷\n2", 12),
    ],
)
async def test_arithmetic_comes_out_right(expression, result):
    assert repr(await result_of(expression)) == repr(result)


@pytest.mark.parametrize(
    ("expression", "why"),
    [
        *[(large, "digits") for large in ("9**9**9", "pow(9, 9**9)", "factorial(10**9)", "10**200 * 10**200", "1e999")],
        *[(other, "Use numbers") for other in ("open('x')", "(1).real", "'a' * 9", "1 << 9", "[1]", "True", "x")],
        *[
            (unclear, "Use numbers")
            for unclear in ("1,000 + 1", "15% of 80", "200*15%+3", "2²", "2 +", "(" * 240 + "1" + ")" * 240)
        ],
        *[(undefined, "not defined") for undefined in ("sqrt(-1)", "(-8)**0.5", "sqrt()", "round(1, 10**9)")],
        ("1 / 0", "zero"),
    ],
)
async def test_what_it_cannot_do_is_refused_at_once_with_the_reason(expression, why):
    started = time.process_time()
    with pytest.raises(ToolError, match=why):
        await result_of(expression)
    assert time.process_time() - started < 0.5


numbers = st.sampled_from(["0", "1", "-1", "0.5", "9", "299", "10**299", "1e-300", "-1e299"])
forms = st.sampled_from(["({})**({})", "({})*({})", "({})/({})", "({})%({})", "round({},{})", "lcm({},factorial({}))"])


@given(st.recursive(numbers, lambda inner: st.builds(str.format, forms, inner, inner), max_leaves=8))
async def test_any_sum_gives_a_finite_number_or_a_refusal(expression):
    with suppress(ToolError):
        assert math.isfinite(await result_of(expression))
