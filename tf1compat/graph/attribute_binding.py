"""Joins a kernel to a node's attributes."""

import functools
from collections.abc import Callable
from typing import Any

from tf1compat.graph.registry import Kernel, OpKind, get_keyword_names
from tf1compat.graph.signatures import get_op_signature

# Hints that change no result.
_HINTS = {"use_locking", "use_cudnn_on_gpu", "container", "shared_name", "parallel_iterations"}


def bind_attributes(function: Callable[..., Any], attrs: dict[str, Any], /, **extras: Any) -> Callable[..., Any]:
    """Return `function` with the attributes and extras that it names as keywords filled in."""
    given = {
        k: extras[k] if k in extras else attrs[k] for k in get_keyword_names(function) if k in extras or k in attrs
    }
    return functools.partial(function, **given) if given else function


def unread_attributes(op_type: str, kernel: Kernel, attrs: dict[str, Any]) -> list[str]:
    """Return the attributes that a node sets away from their defaults, but that its kernel would not see."""
    known, read = get_op_signature(op_type), get_keyword_names(kernel.compute)
    if known is None or kernel.kind is not OpKind.COMPUTE or "op" in read or "attrs" in read:
        return []
    return [
        name
        for name, default in known.defaults.items()
        if name not in read
        and name not in _HINTS
        and name not in kernel.ignored_attributes
        and known.attrs[name].kind not in ("type", "shape", "list(type)")
        and attrs.get(name, default) != default
    ]
