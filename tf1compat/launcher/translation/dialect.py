"""Deciding once whether a program is Python 2 or 3, from its entry script and the local modules that it imports."""

import os
import sys
from collections import namedtuple
from collections.abc import Iterable, Iterator
from importlib.machinery import PathFinder

from tf1compat.launcher.translation import cache
from tf1compat.launcher.translation.origins import Origin, get_origin

# How strong a piece of evidence is: a hint, a name that the other dialect lacks, or syntax that it can't parse.
HINT, NAME, SYNTAX, _CONCLUSIVE = range(4)

MAIN_BLOCK = "<main>"
MODULE_COMMAND = "<module>"  # the path of the import statement that stands for `-m module`

# `function` is the enclosing function's name, MAIN_BLOCK under a test of `__name__`, or "" at module level.
Evidence = namedtuple("Evidence", "dialect strength line description function")
# An import is optional under an `if` or a `try`.
Import = namedtuple("Import", "level module line function is_optional")
# `references` maps a function's name, or "", to the identifiers in its body.
Summary = namedtuple("Summary", "evidence imports references exported_names search_directories")
Decision = namedtuple("Decision", "dialect reason")

NO_EVIDENCE = Decision(3, "")


class DialectConflictError(SyntaxError):
    """One file of a program needs Python 2, and another needs Python 3."""


def _load_summary(source: bytes) -> Summary:
    def summarize() -> tuple[object, ...]:
        from tf1compat.launcher.translation.evidence import summarize_source

        evidence, imports, *rest = summarize_source(source)
        return [tuple(item) for item in evidence], [tuple(item) for item in dict.fromkeys(imports)], *rest

    evidence, imports, *rest = cache.load_or_compute("summary", source, summarize)
    return Summary(list(map(Evidence._make, evidence)), list(map(Import._make, imports)), *rest)  # type: ignore[call-overload]


def _find_module_files(directory: str, module: str) -> list[str]:
    """Return the files that importing `module` from `directory` runs."""
    files = []
    for part in filter(None, module.split(".")):
        directory = os.path.join(directory, part)
        if os.path.isfile(initializer := os.path.join(directory, "__init__.py")):
            files.append(initializer)
        elif os.path.isfile(f"{directory}.py"):
            return [*files, f"{directory}.py"]
        elif not os.path.isdir(directory):
            break
    return files


def _resolve_imports(path: str, summary: Summary, roots: list[str]) -> Iterator[tuple[str, Import]]:
    """Yield the local files that `path` imports, each with its import."""
    directory = os.path.dirname(path)
    for suffix in summary.search_directories:
        candidates = (os.path.abspath(os.path.join(base, suffix)) for base in (directory, "."))
        roots.extend(root for root in candidates if root not in roots and os.path.isdir(root))
    for item in summary.imports:
        search_path = [os.path.join(directory, *[".."] * (item.level - 1))] if item.level else [*roots, directory]
        package = item.module.partition(".")[0]
        is_installed = not item.level and (package in sys.stdlib_module_names or package in ("numpy", "tensorflow"))
        for root in search_path[:1] if is_installed else search_path:
            if files := _find_module_files(root, item.module):
                yield from ((os.path.abspath(file), item) for file in files)
                break


def _is_importable(name: str, roots: list[str]) -> bool:
    return name in sys.modules or PathFinder.find_spec(name, [*roots, *sys.path]) is not None


def _find_reachable(start: str, edges: dict[str, list[str]]) -> set[str]:
    reachable, worklist = {start}, [start]
    for node in worklist:
        successors = set(edges.get(node, ())) - reachable
        reachable |= successors
        worklist.extend(successors)
    return reachable


class Program:
    """An entry script, and the local files that it may import."""

    def __init__(self, entry_path: str, source: bytes, search_path: Iterable[str]) -> None:
        roots = [os.path.abspath(entry) for entry in search_path]
        roots = [root for root in roots if get_origin(os.path.join(root, "module.py")) is Origin.PROGRAM]
        self._entry_path, self._roots = entry_path, roots
        self._summaries = {entry_path: _load_summary(source)}
        self._imports: list[tuple[str, str, Import]] = []  # the importing file, the imported one, and the import
        worklist = [entry_path]
        for importer in worklist:
            for file, item in _resolve_imports(importer, self._summaries[importer], roots):
                if file not in self._summaries and get_origin(file) is Origin.PROGRAM and os.access(file, os.R_OK):
                    with open(file, "rb") as stream:
                        self._summaries[file] = _load_summary(stream.read())
                    worklist.append(file)
                self._imports.append((importer, file, item))
        references = {"": ["main"]}  # tf.app.run() calls it without naming it
        for path, summary in self._summaries.items():
            for function, identifiers in summary.references.items():
                references.setdefault(self._get_caller(path, function), []).extend(identifiers)
        self._live_functions = _find_reachable("", references)

    def list_files(self) -> list[str]:
        """Return the paths of the entry script and of the files that it may import."""
        return list(self._summaries)

    def _get_caller(self, path: str, function: str) -> str:
        """Return `function`, with the entry script's main block counted as module level."""
        return "" if function == MAIN_BLOCK and self._entry_path in (path, MODULE_COMMAND) else function

    def _find_imported_files(self, callers: set[str]) -> set[str]:
        """Return the files that are reached through imports in `callers` that aren't optional."""
        edges: dict[str, list[str]] = {}
        for importer, file, item in self._imports:
            if not item.is_optional and self._get_caller(importer, item.function) in callers:
                edges.setdefault(importer, []).append(file)
        return _find_reachable(self._entry_path, edges)

    def _find_implicit_relative_imports(self) -> Iterator[tuple[str, Evidence]]:
        """Yield the imports that only a module of the importer's own package can satisfy."""
        if any(summary.search_directories for summary in self._summaries.values()):
            return
        for importer, _, item in self._imports:
            name = item.module.partition(".")[0]
            is_in_package = os.path.isfile(os.path.join(os.path.dirname(importer), "__init__.py"))
            if is_in_package and not (item.level or item.is_optional) and not _is_importable(name, self._roots):
                yield importer, Evidence(2, NAME, item.line, f"import {name}", item.function)

    def _iterate_evidence(self) -> Iterator[tuple[str, Evidence]]:
        """Yield the evidence, except names that the program defines itself or that are in code that never runs."""
        module_names = {part.removesuffix(".py") for path in self._summaries for part in path.split(os.sep)[-2:]}
        exported_names = set().union(*(summary.exported_names for summary in self._summaries.values()))
        for path, item in self._find_implicit_relative_imports():
            if self._get_caller(path, item.function) in self._live_functions:
                yield path, item
        for path, summary in self._summaries.items():
            modules = {item.module for item in summary.imports}
            defined_names = exported_names if any(module.endswith("*") for module in modules) else set()
            for item in summary.evidence:
                is_defined = item.description in module_names or item.description in defined_names
                is_pandas_method = "pandas" in modules and item.description.startswith((".iteritems", ".keys"))
                is_live = self._get_caller(path, item.function) in self._live_functions
                if not is_defined and not is_pandas_method and (item.dialect == 3 or is_live):
                    yield path, item

    def rank_evidence(self) -> Iterator[tuple[int, int, str]]:
        """Yield the dialect, rank and description of each piece of evidence.

        It is conclusive if the other dialect is certain to fail on it. That of a file that may never be imported
        counts for less.
        """
        required_files, likely_files = self._find_imported_files({""}), self._find_imported_files(self._live_functions)
        for path, item in self._iterate_evidence():
            rank = item.strength
            always_runs = item.dialect == 2 and rank == NAME and not self._get_caller(path, item.function)
            if path in required_files and (rank == SYNTAX or always_runs):
                rank = _CONCLUSIVE
            elif path not in required_files and item.dialect == 2:
                rank = min(rank, NAME if path in likely_files else HINT)
            yield item.dialect, rank, _format_reason(path, item)


def _format_reason(path: str, item: Evidence) -> str:
    name = path.removeprefix(os.getcwd() + os.sep)
    return f"{name}:{item.line} has {item.description if item.strength == SYNTAX else f'`{item.description}`'}"


def _make_conflict_error(python2_reason: str, python3_reason: str) -> DialectConflictError:
    return DialectConflictError(
        f"the program mixes Python 2 ({python2_reason}) and Python 3 ({python3_reason}):"
        " convert one of the files, or override the evidence with --python2 or --python3"
    )


def decide_dialect(path: str, source: bytes, search_path: Iterable[str]) -> Decision:
    """Decide the dialect of the program whose entry script is `source`, or raise DialectConflictError."""
    strongest = {2: (-1, ""), 3: (-1, "")}
    for dialect, rank, reason in Program(path, source, search_path).rank_evidence():
        if rank > strongest[dialect][0]:
            strongest[dialect] = rank, reason
    (python2_rank, python2_reason), (python3_rank, python3_reason) = strongest[2], strongest[3]
    if python2_rank == python3_rank == _CONCLUSIVE:
        raise _make_conflict_error(python2_reason, python3_reason)
    return Decision(2, python2_reason) if python2_rank > python3_rank else Decision(3, python3_reason)


def check_dialect(path: str, source: bytes, decision: Decision) -> None:
    """Raise DialectConflictError if `source`, which failed to parse, has the syntax of the other dialect."""
    for item in _load_summary(source).evidence:
        if item.strength == SYNTAX and item.dialect != decision.dialect:
            reason = _format_reason(path, item)
            if decision == NO_EVIDENCE:
                raise DialectConflictError(f"{reason}, but the program started as Python 3: run it with --python2")
            if decision.reason.startswith("--"):
                raise DialectConflictError(f"{reason}, but {decision.reason}")
            reasons = {item.dialect: reason, decision.dialect: decision.reason}
            raise _make_conflict_error(reasons[2], reasons[3])
