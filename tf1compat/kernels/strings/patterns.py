"""Regular expressions, in RE2's syntax and with its linear running time."""

import functools
import re
from typing import Any

from tf1compat.graph.registry import kernel
from tf1compat.kernels.backend import Array, LazyModule, Namespace
from tf1compat.kernels.io.handles import unbox
from tf1compat.kernels.strings.elements import ELEMENTWISE, each, encoded

re2: Any = LazyModule("re2")


@functools.lru_cache(256)
def _compiled(pattern: bytes) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise ValueError(f"Invalid pattern {pattern!r}: {error}") from None


@kernel("RegexFullMatch", **ELEMENTWISE)
def full_match(xp: Namespace, strings: Array, pattern: Array) -> Array:
    match = _compiled(unbox(pattern)).fullmatch
    return each(lambda text: match(text) is not None, strings, dtype=bool)


@kernel("StaticRegexFullMatch", **ELEMENTWISE)
def static_full_match(xp: Namespace, strings: Array, *, pattern: str) -> Array:
    return full_match(xp, strings, encoded(pattern))


def _template(rewrite: bytes, groups: int) -> list[Any]:
    """Return a rewrite string as literal bytes and group numbers."""
    parts = re.split(rb"\\(.?)", rewrite, flags=re.DOTALL)
    for index, escaped in enumerate(parts):
        if index % 2 and escaped != b"\\":
            if not (escaped.isdigit() and int(escaped) <= groups):
                raise ValueError(f"In {rewrite!r}, a backslash must come before another, or a group's number")
            parts[index] = int(escaped)
    return parts


def _replaced(regex: Any, template: list[Any], everywhere: bool, text: bytes) -> bytes:
    pieces: list[bytes] = []
    done = 0
    for match in regex.finditer(text):
        start, end = match.span()
        # RE2 takes no empty match straight after another match, nor inside a character.
        if start == end and ((pieces and start == done) or b"\x80" <= text[start : start + 1] < b"\xc0"):
            continue
        pieces += [text[done:start], *(part if type(part) is bytes else match[part] or b"" for part in template)]
        done = end
        if not everywhere:
            break
    return b"".join([*pieces, text[done:]])


@kernel("RegexReplace", **ELEMENTWISE)
def replace(xp: Namespace, strings: Array, pattern: Array, rewrite: Array, *, replace_global: bool) -> Array:
    regex = _compiled(unbox(pattern))
    return each(functools.partial(_replaced, regex, _template(unbox(rewrite), regex.groups), replace_global), strings)


@kernel("StaticRegexReplace", **ELEMENTWISE)
def static_replace(xp: Namespace, strings: Array, *, pattern: str, rewrite: str, replace_global: bool) -> Array:
    return replace(xp, strings, encoded(pattern), encoded(rewrite), replace_global=replace_global)
