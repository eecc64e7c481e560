import functools

import pytest

from tf1compat.runtime import plan, statistics
from tf1compat.runtime.ir.verifier import verify_program
from tf1compat.runtime.policy import forced_tier


@pytest.fixture(params=["numpy", "compiled"])
def tier(request):
    with forced_tier(request.param):
        yield request.param


@pytest.fixture
def plans(monkeypatch):
    """The statistics of every plan that the test makes."""
    monkeypatch.setattr(statistics, "watched", [])
    return statistics.watched


@pytest.fixture(autouse=True)
def _verify_every_pass(monkeypatch):
    def add_verifier(apply):
        @functools.wraps(apply)
        def apply_and_verify(program, *arguments):
            verify_program(program)
            verify_program(result := apply(program, *arguments))
            return result

        return apply_and_verify

    for name in ("REWRITE_PASSES", "EXECUTABLE_PASSES"):
        monkeypatch.setattr(plan, name, tuple(map(add_verifier, getattr(plan, name))))
    monkeypatch.setattr(plan, "assign_devices", add_verifier(plan.assign_devices))
