"""The conformance runner notices what it should, and the recorder writes what it sees."""

import sys

import pytest

from conformance import running
from conformance.comparison import difference


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ("[1.  2.5]\n", "[ 1.0 2.50001 ]"),
        ("1e-07 -0.", "0.0 0."),
        ("score 0.76", "score *"),
        ("nan -inf a*b", "nan -inf a * b"),
    ],
)
def test_outputs_agree(got, expected):
    assert difference(got, expected) is None


@pytest.mark.parametrize(
    ("got", "expected"),
    [
        ("100001", "100000"),
        ("1.001", "1.0"),
        ("1 2", "12"),
        ("a", "*"),
        ("1", "1 2"),
        ("1 2", "1"),
        ("nan", "0."),
    ],
)
def test_outputs_differ(got, expected):
    assert difference(got, expected)


def test_a_difference_shows_both_lines():
    assert difference("a\nb 1\n", "a\n\nb 2\n") == "expected line 3: b 2\n     got line 2: b 1"


def test_recording_then_running_a_case(tmp_path):
    case = tmp_path / "seeded.py"
    case.write_text("import os, numpy\nprint(os.listdir(), [numpy.float32(numpy.random.rand())])")
    assert "seeded.out is missing" in running.fault_of(case)
    assert running.record(case, sys.executable) is None
    assert case.with_suffix(".out").read_text() == "[] [0.5488135]\n"
    assert running.fault_of(case) is None
    case.write_text("raise KeyError('lost')")
    assert "KeyError: 'lost'" in running.fault_of(case)
    assert running.record(case, sys.executable)
    assert case.with_suffix(".out").read_text() == "[] [0.5488135]\n"
