"""`inspect`, with `getargspec` and with argument specifications that see through wrappers."""

import inspect as _inspect
from collections.abc import Callable
from typing import Any, NamedTuple


class ArgSpec(NamedTuple):
    """A function's positional parameters."""

    args: list[str]
    varargs: str | None
    keywords: str | None
    defaults: tuple[Any, ...] | None


def getfullargspec(obj: Callable[..., Any]) -> _inspect.FullArgSpec:
    """Describe the parameters of `obj`, or of the function that it wraps."""
    specification = _inspect.getfullargspec(_inspect.unwrap(obj, stop=lambda each: hasattr(each, "__signature__")))
    # TF's functions have no annotations, and libraries compare their specifications with those of their own functions.
    is_ours = (getattr(obj, "__module__", None) or "").startswith("tf1compat")
    return specification._replace(annotations={}) if is_ours else specification


def getargspec(obj: Callable[..., Any]) -> ArgSpec:
    """Describe a function's positional parameters."""
    return ArgSpec(*getfullargspec(obj)[:4])
