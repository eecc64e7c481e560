"""Functions that differ from another only in their signature, as the faces of one layer do."""

import inspect
from collections.abc import Callable, Iterable
from inspect import Parameter, Signature
from typing import Any


def by_keyword(signature: Signature, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments of a call, defaults included, as one mapping from their names."""
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    named: dict[str, Any] = {}
    for name, value in bound.arguments.items():
        kind = signature.parameters[name].kind
        if kind is not Parameter.VAR_POSITIONAL:
            named |= value if kind is Parameter.VAR_KEYWORD else {name: value}
    return named


def edited_signature(function: Callable[..., Any], drop: Iterable[str] = (), **defaults: Any) -> Signature:
    """Return the signature of `function` less `drop`, with these defaults. New names come last."""
    parameters = {name: p for name, p in inspect.signature(function).parameters.items() if name not in drop}
    for name, default in defaults.items():
        parameters[name] = Parameter(name, Parameter.POSITIONAL_OR_KEYWORD, default=default)
    return Signature(sorted(parameters.values(), key=lambda parameter: parameter.kind))


def with_signature(signature: Signature, target: Callable[..., Any], name: str, doc: str | None) -> Any:
    """Return a function with this signature that hands all its arguments to `target` by keyword."""

    def function(*args: Any, **kwargs: Any) -> Any:
        return target(**by_keyword(signature, args, kwargs))

    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    vars(function)["__signature__"] = signature
    return function


def variant(function: Callable[..., Any], drop: Iterable[str] = (), **defaults: Any) -> Any:
    """Return `function` with some parameters dropped and other defaults."""
    signature = edited_signature(function, drop, **defaults)
    return with_signature(signature, function, function.__name__, function.__doc__)


def arguments(given: dict[str, Any], *dropped: str) -> dict[str, Any]:
    """Return a function's `locals()` as keywords for another, with its own `kwargs` spread among them."""
    named = {name: value for name, value in given.items() if name not in (*dropped, "kwargs", "__class__")}
    return named | given.get("kwargs", {})
