"""Introspection of callables."""

import functools
import inspect
from collections.abc import Callable


def fn_args(fn: Callable[..., object]) -> tuple[str, ...]:
    """Return the names of the positional parameters that a callable still takes."""
    bound = fn.keywords if isinstance(fn, functools.partial) else {}
    function = functools.partial(fn.func, *fn.args) if isinstance(fn, functools.partial) else fn
    parameters = inspect.signature(function).parameters.values()
    return tuple(p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD and p.name not in bound)


def has_kwargs(fn: Callable[..., object]) -> bool:
    """Return whether a callable takes `**kwargs`."""
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(fn).parameters.values())
