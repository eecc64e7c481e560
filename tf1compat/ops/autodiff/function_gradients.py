"""Functions that differentiate Python functions, on a GradientTape."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest

type Function = Callable[..., Any]
type Parameters = Sequence[int] | Sequence[str] | None


def _resolve_parameters(f: Function, params: Parameters, argument_count: int) -> list[int]:
    if params is None:
        return list(range(argument_count))
    if all(isinstance(param, int) for param in params):
        return list(params)  # type: ignore[arg-type]
    if all(isinstance(param, str) for param in params):
        return [list(inspect.signature(f).parameters).index(param) for param in params]  # type: ignore[arg-type]
    raise ValueError(f"params must be all strings or all integers, not {params!r}.")


def _call_for_target(f: Function, *args: Any, **kwargs: Any) -> Any:
    if (result := f(*args, **kwargs)) is None:
        raise ValueError(f"Cannot differentiate {f!r}, which returns None.")
    return result


def make_vjp(f: Function, params: Parameters = None, persistent: bool = True) -> Function:
    """Return a function that gives the result of `f` and a function from its gradient to those of `params`."""

    def call(*args: Any) -> tuple[Any, Function]:
        arguments, indices = list(args), _resolve_parameters(f, params, len(args))
        with ops.GradientTape(persistent) as tape:
            for index in indices:
                # A tensor that is passed twice needs a separate gradient for each position.
                arguments[index] = ops.identity(arguments[index])
                tape.watch(arguments[index])
            result = nest.map_structure(ops.identity, _call_for_target(f, *arguments))
        return result, lambda dy=None: tape.gradient(result, [arguments[index] for index in indices], dy)

    return call


def value_and_gradients_function(f: Function, params: Parameters = None) -> Function:
    """Return a function that gives the result of `f` and its gradients for `params`, by default all arguments."""

    def call(*args: Any, dy: Any = None, **kwargs: Any) -> tuple[Any, list[Any]]:
        if kwargs:
            raise ValueError(f"A differentiated function takes no keyword arguments, but got {sorted(kwargs)}.")
        result, compute_gradients = make_vjp(f, params, persistent=False)(*args)
        return result, compute_gradients(dy)

    return call


def gradients_function(f: Function, params: Parameters = None) -> Function:
    """Return a function that gives the gradients of `f` for `params`, by default all arguments."""
    return lambda *args, **kwargs: value_and_gradients_function(f, params)(*args, **kwargs)[1]


def implicit_value_and_gradients(f: Function) -> Function:
    """Return a function that gives the result of `f`, and (gradient, variable) for each trainable variable used."""

    def call(*args: Any, **kwargs: Any) -> tuple[Any, list[tuple[Any, Any]]]:
        with ops.GradientTape() as tape:
            result = _call_for_target(f, *args, **kwargs)
        if not (variables := tape.watched_variables()):
            raise ValueError(f"{f!r} used no trainable variable.")
        return result, list(zip(tape.gradient(result, variables), variables))

    return call


def implicit_gradients(f: Function) -> Function:
    """Return a function that gives (gradient, variable) for each trainable variable that `f` uses."""
    return lambda *args, **kwargs: implicit_value_and_gradients(f)(*args, **kwargs)[1]
