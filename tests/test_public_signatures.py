"""Any call that fits a public function or class of TF 1.15 fits ours, and means the same."""

import enum

import pytest

import tf1compat as tf
from conformance import public_api

TABLE = public_api.read_table()
# Programs get instances of the first four, and never construct them. The last is absl's own.
EXEMPT = {"Operation", "Optional", "RaggedTensor", "InitializableLookupTableBase", "UnrecognizedFlagError"}


@pytest.mark.parametrize("namespace", TABLE, ids=lambda namespace: f"tf.{namespace}")
def test_signatures_agree_with_tensorflow(namespace):
    faults = {}
    for name, implementation in public_api.provided(tf, namespace, TABLE[namespace]).items():
        expected_parameters = TABLE[namespace][name]
        # An enum is called with a value; its signature is the metaclass's, which varies with Python's version.
        if expected_parameters is None or name in EXEMPT or isinstance(implementation, enum.EnumType):
            continue
        if (words := public_api.parameters(implementation)) is not None:
            faults[name] = public_api.disagreement(expected_parameters, words)
    assert {name: fault for name, fault in faults.items() if fault} == {}


@pytest.mark.parametrize(
    "namespace", ["math", "linalg", "bitwise", "signal", "spectral", "contrib.signal", "dtypes", "debugging"]
)
def test_numerical_namespaces_are_complete(namespace):
    assert list(public_api.provided(tf, namespace, TABLE[namespace])) == list(TABLE[namespace])


@pytest.mark.parametrize(
    ("ours", "fault"),
    [
        ("x axis=0 extra=None", None),
        ("x *args **kwargs", None),
        ("input axis=0", "'x' must be parameter 1"),
        ("x * axis=0", "'axis' must be parameter 2"),
        ("x *args", "'axis' is missing"),
        ("x axis=-1", "'axis' must default to 0"),
        ("x axis", "'axis' must default to 0"),
        ("x axis=0 * extra", "'extra' is required, and TF has no such parameter"),
    ],
)
def test_comparison_finds_each_kind_of_mismatch(ours, fault):
    assert public_api.disagreement(["x", "axis=0"], ours.split()) == fault
