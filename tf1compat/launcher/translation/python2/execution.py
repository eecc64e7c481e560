"""`exec`, `eval` and `execfile`, whose source is Python 2 too."""

import functools
import sys
from types import CodeType
from typing import Any

from tf1compat.launcher.translation.python2.strings import to_bytes


@functools.lru_cache(maxsize=1024)
def _compile_source(source: str | bytes, filename: str, future_features: str, is_expression: bool) -> list[CodeType]:
    from tf1compat.launcher.translation.compiler import compile_fragment

    return compile_fragment(source, filename, future_features, is_expression)


def _run(source: Any, filename: str, namespaces: tuple[Any, ...], is_expression: bool) -> Any:
    caller = sys._getframe(2)
    global_names, local_names = (*namespaces, None, None)[:2]
    if global_names is None:
        global_names, local_names = caller.f_globals, caller.f_locals if local_names is None else local_names
    if isinstance(source, CodeType):
        return eval(source, global_names, local_names)
    features = "division" if "division" in caller.f_globals else ""  # inherited, as compiler flags were
    features += " print_function" if "print_function" in caller.f_globals else ""
    prologue, code = _compile_source(source, filename, features, is_expression)
    exec(prologue, global_names)
    return eval(code, global_names, local_names)


def execute(source: Any, *namespaces: Any) -> None:
    """Python 2's `exec` statement, which could assign to a function's variables."""
    if isinstance(source, tuple):
        source, *rest = source
        namespaces = tuple(rest)
    _run(to_bytes(source.read()) if hasattr(source, "read") else source, "<string>", namespaces, False)


def evaluate(source: Any, *namespaces: Any) -> Any:
    """Python 2's `eval`."""
    return _run(source.strip() if isinstance(source, str | bytes) else source, "<string>", namespaces, True)


def execute_file(path: str, *namespaces: Any) -> None:
    """Python 2's `execfile`."""
    with open(path, "rb") as file:
        source = file.read()
    _run(source, path, namespaces, False)
