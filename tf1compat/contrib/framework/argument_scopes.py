"""`arg_scope`: default keyword arguments for chosen functions, within a block."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any

Defaults = dict[str, dict[str, Any]]

# As in TF, a scope opened by one thread applies to all.
_stack: list[Defaults] = [{}]


def current_arg_scope() -> Defaults:
    """Return the defaults in force, by function."""
    return _stack[-1]


def arg_scope_func_key(op: Any) -> str:
    """Return the key under which a scope holds a function's defaults."""
    return getattr(op, "_key_op", str(op))


def has_arg_scope(func: Any) -> bool:
    """Tell whether a function takes defaults from scopes."""
    return hasattr(func, "_key_op")


def add_arg_scope(func: Callable[..., Any]) -> Any:
    """Make a function take defaults from the enclosing `arg_scope`."""
    key = arg_scope_func_key(func)

    @functools.wraps(func)
    def scoped(*args: Any, **kwargs: Any) -> Any:
        return func(*args, **(current_arg_scope().get(key, {}) | kwargs))

    vars(scoped)["_key_op"] = key
    return scoped


def arg_scoped_arguments(func: Any) -> tuple[str, ...]:
    """Return the names of a function's parameters that have defaults."""
    return tuple(name for name, p in inspect.signature(func).parameters.items() if p.default is not p.empty)


@contextlib.contextmanager
def arg_scope(list_ops_or_scope: Any, **kwargs: Any) -> Iterator[Defaults]:
    """Give the listed functions these defaults for a block, or bring back a scope yielded earlier."""
    if isinstance(list_ops_or_scope, dict):
        if kwargs:
            raise ValueError("An arg_scope that is reopened takes no further defaults.")
        scope = dict(list_ops_or_scope)
    elif isinstance(list_ops_or_scope, list | tuple):
        scope = dict(current_arg_scope())
        for function in list_ops_or_scope:
            if not has_arg_scope(function):
                raise ValueError(f"{function!r} is not decorated with @add_arg_scope.")
            scope[function._key_op] = scope.get(function._key_op, {}) | kwargs
    else:
        raise TypeError(f"arg_scope takes a list of functions or an earlier scope, not {list_ops_or_scope!r}.")
    _stack.append(scope)
    try:
        yield scope
    finally:
        _stack.pop()
