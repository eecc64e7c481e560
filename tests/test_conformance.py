"""Whole programs print what they print on TF 1.15. `--conformance-directory DIR` adds more of them."""

import sys

import pytest

from conformance import running


def pytest_generate_tests(metafunc):
    more = running.find_cases(metafunc.config.getoption("conformance_directory"))
    if metafunc.function is test_program_prints_what_tensorflow_does:
        cases = running.find_cases([running.CASES]) + more
    else:
        cases = [
            *running.find_cases([running.CASES], ["core/feed_any_tensor"]),
            *filter(running.with_plain_import, more),
        ]
    metafunc.parametrize("case", cases, ids=running.name_of, indirect=True)


@pytest.fixture
def case(request):
    if running.needs_data(request.param):
        request.getfixturevalue("fashion_mnist")
    if request.param.stem.startswith("h5py_") and sys.version_info >= (3, 15):
        pytest.importorskip("h5py", reason="h5py has no build for Python 3.15")
    if b"import h5py" in request.param.read_bytes():
        pytest.importorskip("h5py", reason="h5py has no build for this Python")
    return request.param


def test_program_prints_what_tensorflow_does(case):
    if fault := running.fault_of(case):
        pytest.fail(fault, pytrace=False)


def test_program_runs_without_the_launcher_once_its_import_is_changed(case):
    if fault := running.fault_of(case, [sys.executable], running.with_plain_import(case)):
        pytest.fail(fault, pytrace=False)
