"""Wrappers that keep the signature of the function they wrap."""

import functools
import inspect
from collections.abc import Callable
from typing import Any


def make_decorator[F: Callable[..., Any]](
    target: Callable[..., Any],
    decorator_func: F,
    decorator_name: str | None = None,
    decorator_doc: str = "",
    decorator_argspec: object = None,
) -> F:
    """Give `decorator_func` the name, docstring and signature of `target`."""
    functools.update_wrapper(decorator_func, target, updated=())
    return decorator_func


def unwrap(maybe_tf_decorator: Any) -> tuple[list[Any], Any]:
    """Return the wrappers around a function, outermost first, and the function."""
    wrappers: list[Any] = []
    return wrappers, inspect.unwrap(maybe_tf_decorator, stop=wrappers.append)
