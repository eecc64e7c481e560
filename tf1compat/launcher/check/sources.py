"""Finding a program's scripts, notebooks and requirements files, and parsing its code."""

import ast
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tf1compat.launcher.translation.parsing import parse_source

MAX_FILE_BYTES = 256 << 20
_PYTHON_CELL_MAGICS = ("%%capture", "%%time", "%%prun")


class Problem(NamedTuple):
    """Something that would stop the program."""

    location: str  # a path, and in a notebook the cell
    line: int  # 0 for the whole file
    message: str

    def __str__(self) -> str:
        return f"{self.location}{f':{self.line}' if self.line else ''}: {self.message}"


class SourceFile(NamedTuple):
    """A parsed script or notebook."""

    path: Path
    trees: dict[str, ast.Module]  # by location
    problems: list[Problem]  # the parts that could not be parsed


def is_requirements_file(path: Path) -> bool:
    """Return whether the name of `path` is one that requirements files have."""
    return path.suffix == ".txt" and "requirements" in (path.parent.name, *re.split(r"[-_.]", path.stem.lower()))


def find_files(path: Path) -> Iterator[Path]:
    """Yield `path`, or the files to check under it. Hidden directories and virtual environments are skipped."""
    if not path.is_dir():
        yield path
        return
    for directory, children, names in os.walk(path):
        children[:] = sorted(
            name for name in children if not name.startswith(".") and not Path(directory, name, "pyvenv.cfg").exists()
        )
        files = (Path(directory, name) for name in sorted(names))
        yield from (file for file in files if file.suffix in (".py", ".ipynb") or is_requirements_file(file))


def _read_cells(notebook: bytes) -> Iterator[tuple[int, str]]:
    content = json.loads(notebook)
    cells = content["cells"] if "cells" in content else [c for s in content["worksheets"] for c in s["cells"]]
    for number, cell in enumerate(cells, 1):
        source = "".join(cell.get("source", cell.get("input", "")))
        is_other_language = source.startswith("%%") and not source.startswith(_PYTHON_CELL_MAGICS)
        if cell["cell_type"] == "code" and not is_other_language:
            yield number, _remove_ipython_syntax(source)


def _remove_ipython_syntax(source: str) -> str:
    source = re.sub(r"^([ \t]*(?:\w+ *= *)?)(?:%{1,2}[a-z]|![^=]|\?).*", r"\1None", source, flags=re.MULTILINE)
    return re.sub(r"^([\w.]+)\?+$", r"\1", source, flags=re.MULTILINE)


def _read_sources(path: Path) -> dict[str, str | bytes]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"it is larger than {MAX_FILE_BYTES >> 20} MB")
    if path.suffix != ".ipynb":
        return {str(path): path.read_bytes()}
    try:
        return {f"{path}:cell {number}": source for number, source in _read_cells(path.read_bytes())}
    except KeyError, TypeError, AttributeError:
        raise ValueError("it is JSON, but not a notebook") from None


def parse_file(path: Path) -> SourceFile:
    """Parse a script or notebook of either dialect."""
    file = SourceFile(path, {}, [])
    try:
        for location, source in _read_sources(path).items():
            try:
                file.trees[location] = parse_source(source, location)
            except SyntaxError as error:
                file.problems.append(Problem(location, error.lineno or 0, f"syntax error: {error.msg}"))
    except (OSError, ValueError, RecursionError, MemoryError) as error:
        file.problems.append(Problem(str(path), 0, f"can't be read: {error}"))
    return file
