"""Translated source means what it meant, and bad source is reported at its own line."""

import ast

import numpy as np
import pytest

from tf1compat.launcher.translation.compiler import compile_module, translate_module
from tf1compat.launcher.translation.parsing import parse_source


def execute(source, python_version):
    namespace = {"__name__": "program"}
    exec(compile_module(source, "program.py", python_version), namespace)
    return namespace


@pytest.mark.parametrize(
    "source",
    [
        "x = 'é' * (7 / 2); print x\n".encode("utf-8-sig"),
        "if 1:\r\n\tx = 'é' * (7 / 2)\r\n\r\n        print x".encode(),
        "# coding: latin-1\nx = u'é' * (7 / 2)\n\fprint x  # é".encode("latin-1"),
        b"# coding: utf-8\nx = '\\xc3\\xa9' * (7 / 2)\n# \xff\nprint x",
    ],
)
def test_encodings_and_line_endings(source, capsys):
    execute(source, 2)
    assert capsys.readouterr().out == "ééé\n"


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("print 1\nprint 2\nx = = 3\n", 3),
        ("x = f'{1}'\nprint(x, end='')\nx = = 3\n", 3),
        ("print 1\nx = f'{1}'\n", 2),
        ("print 1\nx = 'unterminated\n", 2),
        ("print 1\nx = (1,\n", 2),
        ("print 1\nif 1:\n    pass\n  pass\n", 4),
        ("print 1\nx = 09\n", 2),
        ("print 1\nx = '\\xz'\n", 2),
        ("print 1\nx = $\n", 2),
    ],
)
def test_file_of_neither_dialect_is_a_syntax_error_at_its_line(source, line):
    with pytest.raises(SyntaxError) as raised:
        parse_source(source.encode(), "program.py")
    assert (raised.value.filename, raised.value.lineno) == ("program.py", line)


@pytest.mark.parametrize("python_version", [2, 3])
def test_long_expression_compiles(python_version):
    source = "def add(x):\n return " + " + ".join(["x[0]"] * 900)
    assert execute(source, python_version)["add"]([1]) == 900


def test_excessive_nesting_is_refused():
    with pytest.raises(SyntaxError, match="nested"):
        parse_source("print " + "(" * 5000 + "1" + ")" * 5000, "program.py")


def test_python3_code_keeps_its_semantics_and_evaluation_order():
    source = """
calls, count = [], 1
def record(value):
    global count
    count += 1
    calls.append(value)
    return value
def compute(items: list[int] | None, table):
    alias = items
    items += record([1])
    table[record("k")] += record(2) * record(3) / record(4)
    match record(-1):
        case -1: squares = [(last := n * n) + n for n in items]
    return alias, table, count + record(0), squares, last, sum(abs(n) + abs(n) for n in items) + abs(1)
class Settings:
    sizes = [abs(n) * abs(n) for n in range(3)]
result = compute([2], {"k": 1}), calls, Settings.sizes
"""
    expected = {}
    exec(source, expected)
    assert execute(source, 3)["result"] == expected["result"]


def test_temporaries_keep_no_array_alive():
    source = """
import sys
def count_references(holder):
    before = sys.getrefcount(holder[0])
    holder[0] * 2
    return sys.getrefcount(holder[0]) - before
"""
    assert execute(source, 3)["count_references"]([np.ones(2)]) == 0


def test_arithmetic_on_plain_numbers_is_left_native():
    source = "def total():\n    result = 0.0\n    for index in range(9):\n        result += index * 2 / 3"
    assert ast.unparse(translate_module(ast.parse(source), 3)) == source
