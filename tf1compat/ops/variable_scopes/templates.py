"""`make_template`: a function that makes its variables on the first call and reuses them afterwards."""

import functools
from collections.abc import Callable
from typing import Any

from tf1compat.graph.defaults import GraphKeys, executing_eagerly_outside_functions, get_collection_ref
from tf1compat.ops.variable_scopes.scopes import VariableScope, variable_scope
from tf1compat.ops.variable_scopes.store import VariableStore, default_store, with_variable_store


class Template:
    """A function bound to the variable scope of its first call."""

    def __init__(
        self,
        name: str,
        func: Callable[..., Any],
        create_scope_now: bool = False,
        unique_name: str | None = None,
        custom_getter: Any = None,
    ) -> None:
        if name is None:
            raise ValueError("A template needs a name.")
        self.name, self.func = name, func
        self._unique_name, self._custom_getter = unique_name, custom_getter
        self._has_run = False
        self._eager_store = VariableStore() if executing_eagerly_outside_functions() else None
        self.variable_scope: VariableScope | None = None
        if create_scope_now:
            with self._new_scope(auxiliary_name_scope=False) as self.variable_scope:
                self.variable_scope._name_scope = self.variable_scope.name.rpartition("/")[2]

    def _new_scope(self, **options: Any) -> variable_scope:
        return variable_scope(self._unique_name, self.name, custom_getter=self._custom_getter, **options)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._eager_store is None:
            return self._call_in_scope(*args, **kwargs)
        # A template that is made or called under another store shares that store's variables.
        if not self._has_run and default_store()._store_eager_variables:
            self._eager_store = default_store()
        self._eager_store._store_eager_variables = True
        with with_variable_store(self._eager_store):
            return self._call_in_scope(*args, **kwargs)

    def _call_in_scope(self, /, *args: Any, **kwargs: Any) -> Any:
        known = self.variable_scope
        with variable_scope(known, reuse=self._has_run) if known else self._new_scope() as scope:
            self.variable_scope = known or scope
            trainable = get_collection_ref(GraphKeys.TRAINABLE_VARIABLES)
            before = len(trainable)
            result = self.func(*args, **kwargs)
        if self._has_run and len(trainable) > before:
            raise ValueError(
                f"Template '{self.name}' made variables after its first call: {trainable[before:]}. "
                "Make them with tf.get_variable, not tf.Variable."
            )
        self._has_run = True
        return result

    @property
    def var_scope(self) -> VariableScope | None:
        return self.variable_scope

    @property
    def variable_scope_name(self) -> str | None:
        if self.variable_scope is None:
            return None
        name = self.variable_scope.name
        return name and name.removesuffix("/") + "/"

    def _collected(self, key: str) -> list[Any]:
        if self._eager_store is not None:
            prefix = self.variable_scope_name or ""
            variables = [v for name, v in sorted(self._eager_store._vars.items()) if name.startswith(prefix)]
            return [
                v
                for v in variables
                if key == GraphKeys.GLOBAL_VARIABLES or (key == GraphKeys.TRAINABLE_VARIABLES and v.trainable)
            ]
        return self.variable_scope.get_collection(key) if self._has_run and self.variable_scope else []

    @property
    def trainable_variables(self) -> list[Any]:
        return self._collected(GraphKeys.TRAINABLE_VARIABLES)

    @property
    def global_variables(self) -> list[Any]:
        return self._collected(GraphKeys.GLOBAL_VARIABLES)

    @property
    def local_variables(self) -> list[Any]:
        return self._collected(GraphKeys.LOCAL_VARIABLES)

    @property
    def variables(self) -> list[Any]:
        return self.global_variables + self.local_variables

    @property
    def non_trainable_variables(self) -> list[Any]:
        trainable = set(self.trainable_variables)
        return [variable for variable in self.global_variables if variable not in trainable]

    weights = variables
    trainable_weights = trainable_variables
    non_trainable_weights = non_trainable_variables


def make_template(
    name_: str,
    func_: Callable[..., Any],
    create_scope_now_: bool = False,
    unique_name_: str | None = None,
    custom_getter_: Any = None,
    **kwargs: Any,
) -> Template:
    """Wrap `func_` so that all its calls share one set of variables."""
    function = functools.partial(func_, **kwargs) if kwargs else func_
    return Template(name_, function, create_scope_now_, unique_name_, custom_getter_)
