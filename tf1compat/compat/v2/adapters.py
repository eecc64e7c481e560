"""Derives TF 2's functions and namespaces from TF 1's, which mostly differ only in the order of parameters."""

import functools
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any


def reorder_parameters(function: Callable[..., Any], parameters: str, **defaults: Any) -> Callable[..., Any]:
    """Return `function` with the space-separated `parameters`; `new:old` renames one. `defaults` use old names."""
    old_parameters = inspect.signature(function).parameters
    old_names = {item.partition(":")[0]: item.rpartition(":")[2] for item in parameters.split()}
    new_parameters = [
        inspect.Parameter(
            new, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=defaults.get(old, old_parameters[old].default)
        )
        for new, old in old_names.items()
    ]
    # TF 1 gives a default to some required parameters that have an alias, so defaults may precede required ones.
    for index in reversed(range(len(new_parameters) - 1)):
        if new_parameters[index + 1].default is inspect.Parameter.empty:
            new_parameters[index] = new_parameters[index].replace(default=inspect.Parameter.empty)
    signature = inspect.Signature(new_parameters)

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        arguments = signature.bind(*args, **kwargs).arguments
        return function(**defaults | {old_names[name]: value for name, value in arguments.items()})

    call.__signature__ = signature  # type: ignore[attr-defined]
    return call


def override_defaults[T](cls: type[T], **defaults: Any) -> type[T]:
    """Return a subclass of `cls`, under the same name, whose constructor has other defaults."""
    positional_names = list(inspect.signature(cls.__init__).parameters)[1:]

    def initialize(self: Any, *args: Any, **kwargs: Any) -> None:
        omitted = {name: value for name, value in defaults.items() if name not in positional_names[: len(args)]}
        cls.__init__(self, *args, **omitted | kwargs)

    initialize = functools.wraps(cls.__init__)(initialize)
    return type(cls.__name__, (cls,), {"__init__": initialize, "__doc__": cls.__doc__, "__module__": __package__})


def inherit_names(namespace: dict[str, Any], base: ModuleType) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """Return the `__getattr__` and `__dir__` of a module that has every name of `base` that it does not define."""

    def get_attribute(name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(base, name)

    return get_attribute, lambda: sorted({*namespace, *dir(base)})
