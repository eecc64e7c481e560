"""`compile`, `exec` and `eval` in old Python 3 code, whose source is old code too."""

import __future__

import ast
import builtins
import functools
import sys
import weakref
from types import CodeType
from typing import Any

_INHERITED_FLAGS = __future__.annotations.compiler_flag
_MAX_CACHED_SOURCE_LENGTH = 10_000

_untranslated_code: weakref.WeakKeyDictionary[CodeType, CodeType] = weakref.WeakKeyDictionary()


def _compile_translated(source: Any, filename: Any, mode: str, flags: int, **options: Any) -> Any:
    """Compile `source` as it is, which validates the arguments, and then translate it unless it is a literal."""
    code = compile(source, filename, mode, flags, **options)
    if not isinstance(code, CodeType) or not (code.co_names or CodeType in map(type, code.co_consts)):
        return code
    from tf1compat.launcher.translation.compiler import compile_python3_fragment

    translated = compile_python3_fragment(source, code.co_filename, mode, flags, **options)
    if translated == code:
        return code
    _untranslated_code[translated] = code
    return translated


_compile_cached = functools.lru_cache(maxsize=1024)(_compile_translated)


def _compile_source(
    source: Any,
    filename: Any,
    mode: str,
    flags: int = 0,
    dont_inherit: bool = False,
    optimize: int = -1,
    **options: Any,
) -> Any:
    if not dont_inherit:
        flags |= sys._getframe(1).f_code.co_flags & _INHERITED_FLAGS
    is_cacheable = _is_short_text(source) and isinstance(filename, str) and not flags & ast.PyCF_ONLY_AST
    compile_code = _compile_cached if is_cacheable else _compile_translated
    return compile_code(source, filename, mode, flags, optimize=optimize, **options)


def _is_short_text(source: Any) -> bool:
    return type(source) in (str, bytes) and len(source) <= _MAX_CACHED_SOURCE_LENGTH


def adapt_compile(function: Any) -> Any:
    """Return the translating `compile` if `function` is the built-in, and otherwise `function`."""
    return _compile_source if function is compile else function


def _resolves_helpers(global_names: Any = None, local_names: Any = None, *_: Any) -> bool:
    """Return whether code that runs in these namespaces finds its helpers, which are in the `builtins` module."""
    if global_names is None:
        builtin_names = sys._getframe(2).f_builtins
    elif type(global_names) is dict:
        builtin_names = global_names.get("__builtins__", builtins)
    else:
        return False
    has_builtins = builtin_names is builtins or builtin_names is vars(builtins)
    return has_builtins and (local_names is None or type(local_names) is dict)


def translate_arguments(function: Any, *arguments: Any) -> tuple[Any, ...]:
    """Return `arguments` with the source compiled, if `function` is the built-in `exec` or `eval`.

    The caller then calls `function` itself, so the default namespaces are those of its own frame.
    """
    if not arguments or not (function is eval or function is exec):
        return arguments
    source, *namespaces = arguments
    if not _resolves_helpers(*namespaces):
        return _untranslated_code.get(source, source) if isinstance(source, CodeType) else source, *namespaces
    if not isinstance(source, str | bytes):
        return arguments
    if function is eval:
        source = source.lstrip(" \t") if isinstance(source, str) else source.lstrip(b" \t")
    flags = sys._getframe(1).f_code.co_flags & _INHERITED_FLAGS
    compile_code = _compile_cached if _is_short_text(source) else _compile_translated
    return compile_code(source, "<string>", function.__name__, flags), *namespaces
