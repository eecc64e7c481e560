"""When two outputs agree: equal apart from white space, integers exact, other numbers close."""

import itertools
import math
import re

_TOKEN = re.compile(r"(?P<number>-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|-?\b(?:inf|nan)\b)|\S")
_INTEGER = re.compile(r"-?\d+")


def _same(got: re.Match[str], expected: re.Match[str]) -> bool:
    a, b = got[0], expected[0]
    if a == b or not got["number"]:
        return a == b
    if not expected["number"]:
        return b == "*"
    if _INTEGER.fullmatch(a) and _INTEGER.fullmatch(b):
        return False
    return math.isclose(float(a), float(b), rel_tol=1e-4, abs_tol=1e-5)


def _line_of(token: re.Match[str] | None) -> str:
    if token is None:
        return "(the end of the output)"
    number = token.string.count("\n", 0, token.start())
    return f"line {number + 1}: " + token.string.split("\n")[number]


def difference(got: str, expected: str) -> str | None:
    """Show the first place where the outputs disagree, if any. In `expected`, `*` is any number."""
    for a, b in itertools.zip_longest(_TOKEN.finditer(got), _TOKEN.finditer(expected)):
        if a is None or b is None or not _same(a, b):
            return f"expected {_line_of(b)}\n     got {_line_of(a)}"
    return None
