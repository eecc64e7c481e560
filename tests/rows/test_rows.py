"""Every row of every table agrees with TF 1.15, in the NumPy tier and in the compiled one."""

import contextlib
import functools
import json
from pathlib import Path

import numpy as np
import pytest

import tf1compat as tf
from tests.rows import evaluate
from tf1compat.runtime.policy import forced_tier

TABLES = sorted(path.stem for path in Path(evaluate.FOLDER).glob("*.txt"))
ROWS = [pytest.param(name, row, id=f"{name}-{row[:110]}") for name in TABLES for row in evaluate.read_rows(name)]


@functools.cache
def recorded(name):
    lines = Path(evaluate.FOLDER, f"{name}.jsonl").read_text().splitlines()
    return {record.pop("row"): record for record in map(json.loads, lines)}


def assert_same_array(actual, expected, tolerance):
    if expected is None or actual is None:
        assert actual == expected
        return
    assert (actual["dtype"], actual["shape"]) == (expected["dtype"], expected["shape"])
    if not expected["dtype"].startswith(("float", "bfloat", "complex")):
        assert actual["items"] == expected["items"]
        return
    tolerance = max(tolerance, 1e-2 if expected["dtype"].endswith("float16") else 0)
    scale = max([1.0, *(abs(x) for x in expected["items"] if np.isfinite(x) and abs(x) < 1e3)])
    np.testing.assert_allclose(actual["items"], expected["items"], tolerance, tolerance * scale / 10)


def assert_raises_like_tensorflow(expected_row, action):
    with pytest.raises(Exception) as caught:
        action()
    assert expected_row["error"][1] in [cls.__name__ for cls in caught.type.__mro__], repr(caught.value)


@pytest.mark.parametrize(("name", "row"), ROWS)
def test_row_agrees_with_tensorflow(name, row):
    expected_row = recorded(name)[row]
    stage = expected_row.get("error", [None])[0]
    if stage == "build":
        assert_raises_like_tensorflow(expected_row, lambda: evaluate.build(tf, name, row))
        return
    facts, fetches, feeds = evaluate.build(tf, name, row)
    failures = []

    @contextlib.contextmanager
    def record_failure(label):
        try:
            yield
        except (Exception, pytest.fail.Exception) as error:
            failures.append(f"{label}: {type(error).__name__}: {error}")

    for key in ("plain", "static", "variables", "names"):
        with record_failure(key):
            assert facts.get(key) == expected_row.get(key)
    with record_failure("nodes"):
        assert facts.get("nodes", "").split() == expected_row.get("nodes", "").split()
    tolerance = float(evaluate.split_row(row)[1].get("tol", 1e-4))
    for tier in ("numpy", "compiled"):
        run = functools.partial(evaluate.run, tf, row, fetches, feeds, functools.partial(forced_tier, tier))
        with record_failure(f"{tier} tier"):
            if stage == "run":
                assert_raises_like_tensorflow(expected_row, run)
                continue
            results = run()
            # Where TF has no gradient at all, we may have one.
            for key in ("values", "gradients", "second", "state"):
                for index, expected in enumerate(expected_row.get(key, [])):
                    with record_failure(f"{tier} tier, {key}[{index}]"):
                        assert_same_array(results[key][index], expected, tolerance)
    assert not failures, "\n".join(failures)
