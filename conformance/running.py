"""Finding cases and running one in a process of its own."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from conformance.comparison import difference

CASES = Path(__file__).parent / "cases"
FASHION_MNIST = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))
LAUNCHER = (sys.executable, "-m", "tf1compat")
_SECONDS = 300

# These areas test what the command does with a script, so they are started as `tf1compat NAME.py`.
_COMMAND_AREAS = ("environment", "python2")
_START_COMMAND = """
import random, runpy, numpy
random.seed(0)
numpy.random.seed(0)
runpy.run_module("tf1compat", run_name="__main__")
"""
# Runs on every engine, so it is Python 2.7 and 3.7.
_START = """
import random, runpy, sys, numpy
random.seed(0)
numpy.random.seed(0)
if not numpy.__version__.startswith("1."):
    numpy.set_printoptions(legacy="1.25")
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


class CaseError(Exception):
    """A case's program failed or never ended."""


def name_of(case: Path) -> str:
    """Return a case's `area/name`."""
    return f"{case.parent.name}/{case.stem}"


def find_cases(folders: Iterable[Path], names: Sequence[str] = ()) -> list[Path]:
    """Return the programs under `folders` whose `area/name` contains any of `names`, or all of them."""
    cases = []
    for folder in folders:
        if not folder.is_dir():
            raise FileNotFoundError(f"{folder} is not a folder")
        cases += sorted(folder.resolve().rglob("*.py"))
    return [case for case in cases if not names or any(name in name_of(case) for name in names)]


def needs_data(case: Path) -> bool:
    """Say whether a case reads Fashion-MNIST from `MNIST_data/`."""
    return b"MNIST_data" in case.read_bytes()


def with_plain_import(case: Path) -> bytes | None:
    """Return the program with only its import line changed, unless it imports TensorFlow in other ways."""
    if case.parent.name in _COMMAND_AREAS:
        return None
    source = re.sub(rb"\bimport tensorflow as\b", b"import tf1compat as", case.read_bytes())
    return None if re.search(rb"\b(from|import) tensorflow\b", source) else source


def output_of(case: Path, interpreter: Sequence[str] = LAUNCHER, source: bytes | None = None) -> str:
    """Run a case, or `source` in its place, in an empty folder, and return what it prints."""
    is_command = interpreter == LAUNCHER and case.parent.name in _COMMAND_AREAS
    command = [sys.executable, "-c", _START_COMMAND] if is_command else [*interpreter, "-c", _START]
    with tempfile.TemporaryDirectory(prefix="case-") as scratch:
        workplace = Path(scratch, "work")
        workplace.mkdir()
        if needs_data(case):
            _link_data(workplace / "MNIST_data")
        if source is not None:
            case = Path(scratch, case.name)
            case.write_bytes(source)
        try:
            process = subprocess.run(
                [*command, case],
                cwd=workplace,
                env=os.environ | {"MPLBACKEND": "Agg", "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise CaseError(f"still running after {_SECONDS} s") from None
    if process.returncode:
        raise CaseError("\n".join([f"exit status {process.returncode}", *process.stderr.splitlines()[-25:]]))
    return process.stdout


def _link_data(folder: Path) -> None:
    files = list(FASHION_MNIST.resolve().glob("*.gz"))
    if not files:
        raise CaseError(f"no Fashion-MNIST in {FASHION_MNIST}: install it, or set FASHION_MNIST to its folder")
    folder.mkdir()
    for file in files:
        (folder / file.name).symlink_to(file)


def fault_of(case: Path, interpreter: Sequence[str] = LAUNCHER, source: bytes | None = None) -> str | None:
    """Run a case and describe how it departs from its recorded output, if it does."""
    recorded = case.with_suffix(".out")
    if not recorded.exists():
        return f"{recorded.name} is missing: make it with `python -m conformance --record {case.stem}`"
    try:
        return difference(output_of(case, interpreter, source), recorded.read_text(encoding="utf-8-sig"))
    except CaseError as error:
        return str(error)


def record(case: Path, python: str) -> str | None:
    """Write a case's `.out` with real TensorFlow's interpreter, or describe why not."""
    if case.parent.name == "python2" and not os.path.exists(python := os.environ.get("TF115_PYTHON2", "")):
        return "recording it needs TF115_PYTHON2, the path of a Python 2.7 with TensorFlow 1.15"
    try:
        output = output_of(case, [python])
    except CaseError as error:
        return str(error)
    recorded = case.with_suffix(".out")
    # One that still agrees is kept, with its wildcards.
    if not recorded.exists() or difference(output, recorded.read_text(encoding="utf-8-sig")):
        recorded.write_text(output, encoding="utf-8")
    return None
