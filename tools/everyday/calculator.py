"""Arithmetic on a parsed expression. The text is short and no number grows large, so every sum is quick."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from typing import Annotated, Any

from pydantic import Field

from tools.registry import ToolError, tool

DIGITS = 300
Number = int | Fraction | float
"""Decimals are kept as fractions, so that 0.3 // 0.1 is 3. Only functions such as `sqrt` give floats."""
_SIGNS = str.maketrans(
    {"^": "**", "\N{MULTIPLICATION SIGN}": "*", "÷": "/", "\N{MINUS SIGN}": "-", "π": "pi", "\n": " "}
)


def _power(base: Number, exponent: Number) -> Number:
    if (size := math.fabs(base)) > 1 and exponent * math.log10(size) > DIGITS:
        raise OverflowError
    # Small whole powers stay exact. For the rest, `**` would answer a negative base with a complex number.
    is_exact = isinstance(exponent, int) and (abs(exponent) <= 20 or (isinstance(base, int) and exponent > 0))
    return Fraction(base) ** exponent if is_exact else math.pow(base, exponent)


def _factorial(number: int) -> int:
    if number > DIGITS:
        raise OverflowError
    return math.factorial(number)


def _round(number: Number, places: int = 0) -> Number:
    """Halves go up, as people expect. Python's own `round` takes 2.5 to 2, and 2.675 to 2.67."""
    rounded = Decimal(str(number if isinstance(number, int) else float(number))).quantize(
        Decimal(1).scaleb(-places), ROUND_HALF_UP, Context(prec=2 * DIGITS)
    )
    return Fraction(rounded)


_CONSTANTS = {"pi": math.pi, "e": math.e, "tau": math.tau}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda left, right: Fraction(left) / Fraction(right),
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
_FROM_MATH = "sqrt cbrt exp log log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh degrees radians"
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(math, name) for name in [*_FROM_MATH.split(), "floor", "ceil", "hypot", "gcd", "lcm"]},
    "ln": math.log,
    "abs": abs,
    "min": min,
    "max": max,
    "pow": _power,
    "round": _round,
    "factorial": _factorial,
}
_USAGE = f"Use numbers with no separators or units, + - * / // % **, {', '.join([*_CONSTANTS, *_FUNCTIONS])}."


@dataclass(frozen=True)
class Calculated:
    result: int | float


@tool(read_only=True, shareable=True)
async def calculator(expression: Annotated[str, Field(min_length=1, max_length=500)]) -> Calculated:
    """Work out arithmetic, such as sqrt(2) * (3 + 4)**2. Angles are in radians; log is natural."""
    try:
        # Chinese keyboards write full-width digits and brackets. Only those are narrowed: 2² must not become 22.
        plain = "".join(
            unicodedata.normalize("NFKC", c) if unicodedata.east_asian_width(c) == "F" else c for c in expression
        )
        if re.search(r"%\s*[-+]", plain):  # "15% + 3" is a percentage, and would be read as a remainder.
            raise SyntaxError
        result = _value(ast.parse(plain.translate(_SIGNS), mode="eval").body)
    except ZeroDivisionError:
        raise ToolError("invalid_arguments", "That divides by zero.") from None
    except OverflowError:
        raise ToolError("invalid_arguments", f"A number in that has more than {DIGITS} digits.") from None
    except (ValueError, TypeError, ArithmeticError):
        raise ToolError("invalid_arguments", "A function was given values that it is not defined for.") from None
    except (SyntaxError, RecursionError, MemoryError):  # The last is how the parser says "nested too deeply".
        raise ToolError("invalid_arguments", _USAGE) from None
    if isinstance(result, int):
        return Calculated(result)
    shown = float(f"{float(result):.15g}")
    return Calculated(int(shown) if shown.is_integer() and abs(shown) < 1e15 else shown)


def _value(node: ast.expr) -> Number:
    value: Number
    match node:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            value = Fraction(repr(number)) if math.isfinite(number) else number
        case ast.Name(name) if name in _CONSTANTS:
            value = _CONSTANTS[name]
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            value = _OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            value = _OPERATORS[type(sign)](_value(left), _value(right))
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            value = _FUNCTIONS[name](*map(_value, arguments))
        case _:
            raise SyntaxError
    if abs(value) >= 10**DIGITS:
        raise OverflowError
    if isinstance(value, Fraction) and value.denominator >= 10**DIGITS:
        return float(value)
    return int(value) if isinstance(value, Fraction) and value.denominator == 1 else value
