"""Checking files together, as one program, and printing the problems."""

import ast
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

from tf1compat.launcher.check.diagnostics import CompatibilityChecker, ProgramNames
from tf1compat.launcher.check.libraries import LibraryChecker
from tf1compat.launcher.check.sources import Problem, SourceFile, find_files, is_requirements_file, parse_file
from tf1compat.launcher.installation import install
from tf1compat.launcher.requirements import policy
from tf1compat.launcher.requirements.files import Requirements, RequirementsError
from tf1compat.launcher.translation import dialect


def _check_requirements(path: Path) -> Iterator[str]:
    requirements = Requirements()
    try:
        requirements.read_file(path)
    except RequirementsError as error:
        yield str(error)
        return
    missing = []
    for original in requirements.entries.values():
        if policy.requires_tensorflow_2(original):
            yield f"{original.origin}: {original} is TensorFlow 2, but tf1compat serves 1.15"
        entry = change.replacement if (change := policy.find_change(original)) else original
        if entry and entry.name in policy.TF1_LIBRARIES:
            missing += [] if policy.is_satisfied(entry) else [str(entry)]
        elif entry and entry.requirement and not policy.get_installed_version(entry.name):  # its pin may be relaxed
            missing.append(entry.name)
    if missing:
        yield f"{path}: not installed: {', '.join(missing)} (run `tf1compat --install-requirements {path}`)"


def _list_imported_names(file: SourceFile) -> Iterator[str]:
    for node in (node for tree in file.trees.values() for node in ast.walk(tree)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for path in (getattr(node, "module", None) or "", *(alias.name for alias in node.names)):
                yield from path.split(".")


def _describe_entry_script(path: Path) -> tuple[str, bytes, list[str]]:
    return str(path.absolute()), path.read_bytes(), [str(path.parent), os.curdir]


def _check_dialect(path: Path) -> Iterator[Problem]:
    try:
        dialect.decide_dialect(*_describe_entry_script(path))
    except dialect.DialectConflictError as error:
        yield Problem(str(path), 0, error.msg)


def _find_program_files(paths: Sequence[Path]) -> list[Path]:
    """Return the files under `paths`, and the local modules that the scripts among `paths` import."""
    files = {file.resolve(): file for path in paths for file in find_files(path)}
    for script in (path for path in paths if path.suffix == ".py" and path.is_file() and parse_file(path).trees):
        for module in dialect.Program(*_describe_entry_script(script)).list_files():
            files.setdefault(Path(module).resolve(), Path(os.path.relpath(module)))
    return list(files.values())


def _collect_names(files: Sequence[SourceFile]) -> ProgramNames:
    program = ProgramNames()
    for directory in {file.path.parent for file in files}:
        program.modules.update(Path(os.path.relpath(directory)).parts, [directory.resolve().name])
        # A module may be compiled from Cython, and need not be among the checked files.
        for pattern in ("*.py", "*.pyx", "*.so", "*/__init__.py"):
            program.modules.update(
                path.relative_to(directory).parts[0].split(".")[0] for path in directory.glob(pattern)
            )
    for tree in (tree for file in files for tree in file.trees.values()):
        program.add_tree(tree)
    return program


def _check_code(files: Sequence[SourceFile]) -> Iterator[Problem]:
    program, libraries = _collect_names(files), LibraryChecker()
    imported_names = {name for file in files for name in _list_imported_names(file)}
    for file in files:
        yield from file.problems
        is_entry_script = file.path.suffix == ".py" and file.path.stem not in (*imported_names, "__init__")
        if is_entry_script and file.trees:
            yield from _check_dialect(file.path)
        checker = CompatibilityChecker(file, program)
        yield from checker.find_problems()
        for path, reference in checker.references.items():
            yield from libraries.find_problems(path, reference)


def _format_count(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _format_problems(problems: Iterator[Problem]) -> Iterator[str]:
    """Yield a line per problem. A module that is missing or fails to import is reported where it is first used."""
    reported: set[str] = set()
    for problem in problems:
        if problem.message not in reported:
            yield str(problem)
        if problem.message.endswith(" is not installed") or problem.message.startswith("importing "):
            reported.add(problem.message)


def check_paths(arguments: Sequence[str]) -> int:
    """Print the problems under the paths. The exit status is 0 for none, 1 for some, and 2 for a bad path."""
    paths = list(map(Path, arguments))
    if missing := [str(path) for path in paths if not path.exists()]:
        print(f"tf1compat: no such file or directory: {', '.join(missing)}", file=sys.stderr)
        return 2
    # Libraries are imported to look names up, and a checked file must never be taken for one.
    directories = {Path.cwd(), *(path.resolve() if path.is_dir() else path.resolve().parent for path in paths)}
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() not in directories]
    install()
    files = _find_program_files(paths)
    lines = [line for file in files if is_requirements_file(file) for line in _check_requirements(file)]
    with warnings.catch_warnings(action="ignore"):
        lines += _format_problems(_check_code([parse_file(file) for file in files if not is_requirements_file(file)]))
    print(*lines, f"{_format_count(len(lines), 'problem')} in {_format_count(len(files), 'file')}.", sep="\n")
    return 1 if lines else 0
