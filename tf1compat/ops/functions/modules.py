"""`tf.Module`: a named owner of variables and of other modules."""

import functools
import re
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import defaults, nest
from tf1compat.graph.naming import snake_case
from tf1compat.graph.shapes import TensorShape


class Module:
    """Finds the variables and modules among its attributes, and has a name scope."""

    _TF_MODULE_IGNORED_PROPERTIES: frozenset[str] = frozenset()  # attributes that are not searched

    def __init__(self, name: str | None = None) -> None:
        if name is not None and not re.fullmatch(r"[a-zA-Z_]\w*", name):
            raise ValueError(f"A module's name is a Python identifier, not {name!r}.")
        self._name = name or snake_case(type(self).__name__)
        with defaults.name_scope(self._name) as scope:
            self._scope_name = scope

    @property
    def name(self) -> str:
        return self._name

    @property
    def name_scope(self) -> defaults.name_scope:
        return defaults.name_scope(self._scope_name)

    @property
    def variables(self) -> tuple[Any, ...]:
        return tuple(item for item in self._held({id(self)}) if isinstance(item, ops.Variable))

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def submodules(self) -> tuple[Module, ...]:
        return tuple(item for item in self._held({id(self)}) if isinstance(item, Module))

    def __setattr__(self, name: str, value: object) -> None:
        try:
            super().__setattr__(name, value)
        except AttributeError:
            # TF skips the assignment of an attribute's current value, so a read-only property accepts it.
            # A tensor's shape is one object there, and a new one at each access here.
            current = getattr(self, name)
            if current is not value and not (isinstance(current, TensorShape) and current.is_compatible_with(value)):
                raise

    def _no_dependency[T](self, value: T) -> T:
        """Return `value`. TF needs this call to keep a list or dict attribute from being wrapped; none is here."""
        return value

    def _held(self, seen: set[int]) -> list[Any]:
        """Return the attributes' leaves by name, and then those of each submodule or layer."""
        attributes = {key: value for key, value in vars(self).items() if key not in self._TF_MODULE_IGNORED_PROPERTIES}
        own = {id(leaf): leaf for leaf in nest.flatten(attributes) if id(leaf) not in seen}
        seen.update(own)
        found = list(own.values())
        for leaf in own.values():
            if isinstance(leaf, Module):
                found += leaf._held(seen)
            elif hasattr(type(leaf), "trainable_weights"):
                found += [variable for variable in leaf.weights if id(variable) not in seen]
                seen.update(map(id, leaf.weights))
        return found

    @classmethod
    def with_name_scope(cls, method: Callable[..., Any]) -> Callable[..., Any]:
        """Decorate a method so that it builds in the module's name scope."""

        @functools.wraps(method)
        def scoped(self: Module, *args: Any, **kwargs: Any) -> Any:
            with self.name_scope:
                return method(self, *args, **kwargs)

        return scoped
