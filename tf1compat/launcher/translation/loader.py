"""The hooks through which old code is compiled, and the program's dialect."""

import _imp
import functools
import io
import os
import runpy
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from tf1compat.launcher.translation import cache, dialect
from tf1compat.launcher.translation.origins import Origin, get_origin

DIALECT_VARIABLE = "TF1COMPAT_PYTHON"

_get_untranslated_code = SourceFileLoader.get_code
_get_untranslated_script = runpy._get_code_from_file  # type: ignore[attr-defined]
_decision: dialect.Decision | None = None


def force_python2() -> None:
    """Treat this program and its child interpreters as Python 2."""
    os.environ[DIALECT_VARIABLE] = "2"


def force_python3() -> None:
    """Treat this program and its child interpreters as Python 3."""
    os.environ[DIALECT_VARIABLE] = "3"


def get_decision() -> dialect.Decision:
    """Return the program's dialect, and the reason for it."""
    return _decision or dialect.NO_EVIDENCE


def _decide_dialect(path: str, source: bytes, search_path: list[str]) -> dialect.Decision:
    """Return the program's dialect. The first of its files to be compiled is the entry script."""
    global _decision
    if _decision:
        return _decision
    if forced := os.environ.get(DIALECT_VARIABLE):
        if forced not in ("2", "3"):
            raise ValueError(f"{DIALECT_VARIABLE} must be 2 or 3, not {forced!r}")
        _decision = dialect.Decision(int(forced), f"--python{forced} was given")
        return _decision
    decision = dialect.decide_dialect(path, source, search_path)
    if decision.dialect == 2 or not path.startswith("<"):  # a command string may only lead to the entry script
        _decision = decision
    if decision.dialect == 2 and "--multiprocessing-fork" not in sys.orig_argv:
        print(f"tf1compat: running as Python 2, because {decision.reason} (--python3 overrides)", file=sys.stderr)
    return decision


def decide_module_dialect(name: str) -> None:
    """Decide the dialect of `python -m name` before the packages above the module are imported."""
    source = f"import {name}, {name}.__main__" if all(map(str.isidentifier, name.split("."))) else ""
    _decide_dialect(dialect.MODULE_COMMAND, source.encode(), sys.path)


@functools.cache
def _allow_printing_bytes() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="surrogateescape")


def _compile_as(source: bytes, path: str, python_version: int) -> CodeType:
    if python_version == 2:
        from tf1compat.autograph.exclusions import python2_paths

        python2_paths.add(path)
        _allow_printing_bytes()

    def translate() -> CodeType:
        from tf1compat.launcher.translation.compiler import compile_module

        return compile_module(source, path, python_version)

    code = cache.load_or_compute(f"python{python_version}", source, translate)
    _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
    return code


def compile_program_file(source: bytes, path: str, is_script: bool = True) -> CodeType:
    """Compile one of the program's own files, in the program's dialect."""
    decision = _decide_dialect(path, source, [os.path.dirname(path), *sys.path] if is_script else sys.path)
    try:
        return _compile_as(source, path, decision.dialect)
    except SyntaxError as error:
        syntax_error = error
    from tf1compat.launcher.translation.parsing import parse_source

    parse_source(source, path)
    dialect.check_dialect(path, source, decision)
    raise syntax_error.with_traceback(None)


def _get_module_code(loader: SourceFileLoader, name: str) -> CodeType | None:
    origin = get_origin(loader.path)
    if origin is Origin.MODERN_LIBRARY:
        return _get_untranslated_code(loader, name)
    source = loader.get_data(loader.path)
    if origin is Origin.OLD_LIBRARY:
        return _compile_as(source, loader.path, 3)
    return compile_program_file(source, loader.path, is_script=False)


def _get_script_code(path: str, *module_name: str) -> CodeType:  # Python 3.15 passes the name
    if path.endswith(".pyc") or get_origin(path) is Origin.MODERN_LIBRARY:
        return _get_untranslated_script(path, *module_name)
    with open(path, "rb") as file:
        return compile_program_file(file.read(), path)


def install_translation() -> None:
    """Translate old code from now on, whether `import`, `runpy`, an explicit loader or IPython compiles it."""
    hooks: list[tuple[Any, str, Any]] = [
        (SourceFileLoader, "get_code", _get_module_code),
        (runpy, "_get_code_from_file", _get_script_code),
    ]
    for owner, name, replacement in hooks:
        setattr(owner, name, replacement)
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if shell:
        from tf1compat.launcher.translation.cells import translate_cells

        translate_cells(shell, 2 if os.environ.get(DIALECT_VARIABLE) == "2" else 3)
