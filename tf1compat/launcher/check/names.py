"""Looking up dotted names in tf1compat and in the installed libraries that it has shims for or translates."""

import ast
import contextlib
import functools
import importlib
import importlib.util
import inspect
import io
import sys
import traceback
from types import ModuleType
from typing import Any, NamedTuple

from tf1compat.launcher.facade import MISSING, member
from tf1compat.launcher.shims.table import SHIMS
from tf1compat.launcher.translation.origins import Origin, get_origin

TENSORFLOW_ROOTS = ("tensorflow", "tf1compat")
_SHIMMED_ROOTS = {"keras", *(name.partition(".")[0] for name in SHIMS)}


class Resolution(NamedTuple):
    """The value of a dotted name, or why it has none. Both are absent if the name cannot be checked."""

    value: Any = MISSING
    error: str | None = None


@functools.cache
def is_installed(root: str) -> bool:
    """Return whether the top-level module `root` can be found."""
    return root in sys.modules or importlib.util.find_spec(root) is not None


def _is_inspectable(root: str) -> bool:
    if root in TENSORFLOW_ROOTS or root in _SHIMMED_ROOTS:
        return is_installed(root)
    spec = None if root in sys.stdlib_module_names or root == "__main__" else importlib.util.find_spec(root)
    return bool(spec and spec.origin and spec.has_location and get_origin(spec.origin) is Origin.OLD_LIBRARY)


def _describe_failure(path: str, error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    old_frames = [frame for frame in frames if get_origin(frame.filename) is Origin.OLD_LIBRARY]
    location = f" at {old_frames[-1].filename}:{old_frames[-1].lineno}" if old_frames else ""
    return f"importing {path} fails{location}: {type(error).__name__}: {str(error).partition('\n')[0]}"


@functools.cache
def resolve_name(path: str) -> Resolution:
    """Look up a dotted name. Only modules and classes are looked into."""
    parent_path, _, name = path.rpartition(".")
    parent = resolve_name(parent_path) if parent_path else None
    if parent and (name.startswith("__") or not isinstance(parent.value, ModuleType | type)):
        return Resolution(error=parent.error)
    if not parent and not _is_inspectable(name):
        return Resolution()
    root = path.partition(".")[0]
    label = "tf" + path.removeprefix(root) if root in TENSORFLOW_ROOTS else path
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            value = member(parent.value, name) if parent else importlib.import_module(name)
    except (Exception, SystemExit) as error:
        return Resolution(error=_describe_failure(label, error))
    if value is not MISSING:
        return Resolution(value)
    return Resolution(error=f"{label} is not {'provided by tf1compat' if root in TENSORFLOW_ROOTS else f'in {root}'}")


def find_unknown_keyword(path: str, call: ast.Call) -> str | None:
    """Describe a keyword of `call` that the function at `path` does not take."""
    function = resolve_name(path).value
    if not (inspect.isfunction(function) or inspect.isclass(function)) or not call.keywords:
        return None
    try:
        parameters = inspect.signature(function).parameters
    except TypeError, ValueError:  # a class that is implemented in C
        return None
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return None
    unknown = [keyword.arg for keyword in call.keywords if keyword.arg and keyword.arg not in parameters]
    return f"{ast.unparse(call.func)}() takes no argument `{unknown[0]}`" if unknown else None
