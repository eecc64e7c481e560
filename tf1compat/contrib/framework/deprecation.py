"""Decorators that mark a function as old. In TF they only log a warning, and here they do nothing."""

from collections.abc import Callable
from typing import Any

Decorator = Callable[[Any], Any]


def deprecated(date: str | None, instructions: str, warn_once: bool = True) -> Decorator:
    """Mark a function as old."""
    return lambda function: function


def deprecated_args(
    date: str | None, instructions: str, *deprecated_arg_names_or_tuples: Any, **kwargs: Any
) -> Decorator:
    """Mark some of a function's parameters as old."""
    return deprecated(date, instructions)


def deprecated_arg_values(
    date: str | None, instructions: str, warn_once: bool = True, **deprecated_kwargs: Any
) -> Decorator:
    """Mark some values of a function's parameters as old."""
    return deprecated(date, instructions)
