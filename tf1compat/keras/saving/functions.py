"""A `Lambda`'s function in a configuration. Loading finds it in the program's code, never in the file."""

import base64
import contextlib
import ntpath
import sys
import sysconfig
import types
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from tf1compat.keras import backend
from tf1compat.keras.engine import naming
from tf1compat.keras.saving.bytecode import compute_fingerprint, parse_code

_PREFIX = "tf1compat:"  # Our own files hold a function's name and fingerprint where Keras's hold its bytecode.
_LAMBDA = "<lambda>"
Candidate = tuple[types.CodeType, dict[str, Any]]  # with its globals
_serialized: dict[tuple[str | None, str], Candidate] = {}  # by module and reference, for code that has no file


def serialize_function(function: Callable[..., Any]) -> tuple[Any, str, str | None]:
    """Return the function's entry, that entry's type, and the function's module."""
    module = getattr(function, "__module__", None)
    if not isinstance(function, types.FunctionType):
        return function, "raw", module  # It can be cloned, though only a named one can be saved.
    if function.__name__ != _LAMBDA and getattr(sys.modules.get(module or ""), function.__name__, None) is function:
        return function.__name__, "function", module
    if (module or "").startswith("tf1compat.keras.backend"):  # Some of these are made by a factory.
        name = next((name for name in backend.__all__ if getattr(backend, name) is function), None)
        if name is not None:
            return name, "function", "tensorflow.python.keras.backend"
    code = function.__code__
    reference = f"{_PREFIX}{code.co_name}:{compute_fingerprint(_find_source_code(code))}:{Path(code.co_filename).name}"
    _serialized[module, reference] = code, function.__globals__
    closure = function.__closure__ and [cell.cell_contents for cell in function.__closure__]
    return [reference, function.__defaults__, closure], "lambda", module


def _walk_code(code: types.CodeType) -> Iterator[types.CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield constant
            yield from _walk_code(constant)


def _compile_file(path: Path, namespace: dict[str, Any]) -> list[Candidate]:
    with contextlib.suppress(OSError, SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return [(code, namespace) for code in _walk_code(compile(path.read_bytes(), path, "exec", dont_inherit=True))]
    return []


def _find_source_code(code: types.CodeType) -> types.CodeType:
    """Return `code` as its file compiles without the launcher's translation, which is the form that loading sees."""
    key = code.co_name, code.co_firstlineno, code.co_varnames[: code.co_argcount]
    matches = [
        other
        for other, _ in _compile_file(Path(code.co_filename), {})
        if (other.co_name, other.co_firstlineno, other.co_varnames[: other.co_argcount]) == key
    ]
    return matches[0] if len(matches) == 1 else code


def _is_program_module(module: object) -> bool:
    path = vars(module).get("__file__") if isinstance(module, types.ModuleType) else None
    libraries = (sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"), str(Path(__file__).parents[2]))
    return isinstance(path, str) and path.endswith(".py") and not path.startswith(libraries)


def _list_program_modules(module_name: str | None) -> list[types.ModuleType]:
    """Return the module that defined the function if it is loaded, and then the program's other modules."""
    first = [sys.modules[name] for name in (module_name, "__main__") if name in sys.modules]
    return list(dict.fromkeys(first + [module for module in list(sys.modules.values()) if _is_program_module(module)]))


def _list_candidates(module_name: str | None, filename: str) -> Iterator[Candidate]:
    """Yield every function in the program's source text, including those in code that has not run."""
    modules = _list_program_modules(module_name)
    for module in modules:
        namespace = vars(module)
        for value in list(namespace.values()):
            if isinstance(value, types.FunctionType) and value.__globals__ is namespace:
                yield from ((code, namespace) for code in (value.__code__, *_walk_code(value.__code__)))
        if path := namespace.get("__file__"):
            yield from _compile_file(Path(path), namespace)
    # The script that trained the model usually lies beside the one that loads it, which does not import it.
    main = vars(sys.modules["__main__"])
    if "__file__" in main and filename.endswith(".py"):
        yield from _compile_file(Path(main["__file__"]).with_name(filename), _create_default_globals() | main)


def _create_default_globals() -> dict[str, Any]:
    import numpy as np

    import tf1compat

    keras = sys.modules.get("keras", tf1compat.keras)
    return {"np": np, "tf": tf1compat, "keras": keras, "K": keras.backend, "backend": keras.backend}


def _identify(text: str) -> tuple[str, str | None, str]:
    """Return a saved function's name, its fingerprint, and the name of its source file."""
    if text.startswith(_PREFIX):
        name, fingerprint, filename = text.removeprefix(_PREFIX).split(":", 2)
        return name, fingerprint, ntpath.basename(filename)
    # Before Keras 2.1.2 the bytes were stored as Latin-1 text.
    is_base64 = text.isascii() and "\0" not in text
    code = parse_code(base64.b64decode(text) if is_base64 else text.encode("raw_unicode_escape"))
    return code.name, compute_fingerprint(code) if code.name == _LAMBDA else None, ntpath.basename(code.filename)


def _find_named(name: str, module_name: str | None) -> Callable[..., Any] | None:
    if name in naming.registered:
        return naming.registered[name]
    # A file names any module that it likes, so only the program's own and TensorFlow's are searched.
    if (module_name or "").partition(".")[0] in ("tensorflow", "tensorflow_core", "keras", "tf1compat"):
        import tf1compat as tf

        owners = [tf.keras.backend, tf.keras.activations] * ("keras" in (module_name or "")) + [
            tf.math,
            tf.nn,
            tf.image,
        ]
        return next((getattr(owner, name) for owner in [*owners, tf.ops] if hasattr(owner, name)), None)
    modules = [module for module in _list_program_modules(module_name) if _is_program_module(module)]
    values = (vars(module).get(name) for module in [*modules, sys.modules["__main__"]])
    return next((value for value in values if isinstance(value, types.FunctionType) and _is_own(value)), None)


def _is_own(function: types.FunctionType) -> bool:
    return function.__module__ == "__main__" or _is_program_module(sys.modules.get(function.__module__))


def _find_function(entry: Any, module_name: str | None) -> tuple[Callable[..., Any] | None, str]:
    if isinstance(entry, str) and entry.isidentifier():
        return _find_named(entry, module_name), entry
    text, defaults, closure = entry if isinstance(entry, list | tuple) else (entry, None, None)
    name, fingerprint, filename = _identify(text)
    candidate = _serialized.get((module_name, text))
    is_global = candidate is None and name != _LAMBDA and (name in naming.registered or not closure)
    if is_global and (function := _find_named(name, module_name)):
        return function, name
    if candidate is None:
        matches = (
            (code, namespace)
            for code, namespace in _list_candidates(module_name, filename)
            if code.co_name == name
            and len(code.co_freevars) == len(closure or ())
            and fingerprint in (None, compute_fingerprint(code))
        )
        candidate = next(matches, None)
    if candidate is None:
        return None, name
    code, namespace = candidate
    if missing := naming.registered.keys() & set(code.co_names) - namespace.keys():
        namespace = namespace | {key: naming.registered[key] for key in missing}
    cells = tuple(map(types.CellType, closure or ()))
    return types.FunctionType(code, namespace, name, tuple(defaults or ()), cells), name


def deserialize_function(entry: Any, module_name: str | None, layer_name: str, key: str) -> Callable[..., Any]:
    """Return the program's function that `entry` describes. `custom_objects[key]` goes first."""
    if callable(entry) or key in naming.registered:
        return naming.registered.get(key, entry)
    try:
        function, name = _find_function(entry, module_name)
    except (ValueError, IndexError) as error:
        function, name = None, f"unreadable: {error}"
    if function is None:
        raise ValueError(
            f"The Lambda layer {layer_name!r} needs a function ({name}) that is not in this program's code. Bytecode "
            f"in a model file is never run: pass the function as custom_objects={{{key!r}: function}}."
        )
    return function
