"""`variable_scope` and `get_variable`."""

import contextlib
import copy
import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, get_collection, graph_of, name_scope
from tf1compat.ops import VariableAggregation, VariableSynchronization
from tf1compat.ops.variable_scopes.store import AUTO_REUSE, VariableStore, default_store, per_graph


def _setting(name: str) -> tuple[Any, Callable[[Any, Any], None]]:
    """Return the property and the `set_` method of one of a scope's defaults."""

    def write(self: Any, value: Any) -> None:
        setattr(self, "_" + name, value)

    return property(lambda self: getattr(self, "_" + name)), write


class VariableScope:
    """A prefix for variables' names, with the defaults that `get_variable` uses under it."""

    def __init__(
        self,
        reuse: Any,
        name: str = "",
        initializer: Any = None,
        regularizer: Any = None,
        caching_device: Any = None,
        partitioner: Any = None,
        custom_getter: Any = None,
        name_scope: str = "",
        dtype: Any = dtypes.float32,
        use_resource: bool | None = None,
        constraint: Any = None,
    ) -> None:
        # Programs set these private names directly, so they are TF's.
        self._reuse, self._name, self._name_scope = reuse, name, name_scope
        self._initializer, self._regularizer, self._constraint = initializer, regularizer, constraint
        self._caching_device, self._partitioner = caching_device, partitioner
        self._custom_getter, self._dtype, self._use_resource = custom_getter, dtype, use_resource

    initializer, set_initializer = _setting("initializer")
    regularizer, set_regularizer = _setting("regularizer")
    caching_device, set_caching_device = _setting("caching_device")
    partitioner, set_partitioner = _setting("partitioner")
    custom_getter, set_custom_getter = _setting("custom_getter")
    dtype, set_dtype = _setting("dtype")
    use_resource, set_use_resource = _setting("use_resource")

    @property
    def name(self) -> str:
        return self._name

    @property
    def original_name_scope(self) -> str:
        return self._name_scope

    @property
    def reuse(self) -> Any:
        return self._reuse

    @property
    def constraint(self) -> Any:
        return self._constraint

    def reuse_variables(self) -> None:
        """Make `get_variable` return existing variables for the rest of this scope."""
        self._reuse = True

    def get_collection(self, name: Any) -> list[Any]:
        """Return the items of a collection that lie in this scope."""
        return get_collection(name, self._name + "/" if self._name else "")

    def trainable_variables(self) -> list[Any]:
        """Return this scope's trainable variables."""
        return self.get_collection(GraphKeys.TRAINABLE_VARIABLES)

    def global_variables(self) -> list[Any]:
        """Return this scope's global variables."""
        return self.get_collection(GraphKeys.GLOBAL_VARIABLES)

    def local_variables(self) -> list[Any]:
        """Return this scope's local variables."""
        return self.get_collection(GraphKeys.LOCAL_VARIABLES)

    def full_name(self, name: str) -> str:
        """Return `name` with this scope's prefix."""
        return f"{self._name}/{name}" if self._name else name

    def get_variable(
        self,
        var_store: VariableStore,
        name: str,
        shape: Any = None,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        reuse: Any = None,
        trainable: bool | None = None,
        collections: Any = None,
        caching_device: Any = None,
        partitioner: Any = None,
        validate_shape: bool = True,
        use_resource: bool | None = None,
        custom_getter: Any = None,
        constraint: Any = None,
        synchronization: Any = VariableSynchronization.AUTO,
        aggregation: Any = VariableAggregation.NONE,
    ) -> Any:
        """Return a variable of `var_store`, filling in this scope's defaults."""
        if not isinstance(name, str):
            raise TypeError(f"A variable's name is a string, not {type(name).__name__}.")
        given = {
            "dtype": dtype,
            "initializer": initializer,
            "regularizer": regularizer,
            "reuse": reuse,
            "caching_device": caching_device,
            "partitioner": partitioner,
            "use_resource": use_resource,
            "custom_getter": custom_getter,
            "constraint": constraint,
        }
        with name_scope(None):
            if dtype is not None and initializer is not None and not callable(initializer):
                actual = ops.convert_to_tensor(initializer).dtype.base_dtype
                if actual != dtype:
                    raise ValueError(f"The initializer of {name} has type {actual.name}, but dtype is {dtype}.")
            return var_store.get_variable(
                name=self.full_name(name),
                shape=shape,
                trainable=trainable,
                collections=collections,
                validate_shape=validate_shape,
                synchronization=synchronization,
                aggregation=aggregation,
                **{key: getattr(self, key) if value is None else value for key, value in given.items()},
            )


Tree = dict[str | None, Any]  # by path component; the key None marks a scope that was opened


def _replace(tree: Tree, path: list[str], change: Callable[[Tree], Tree]) -> Tree:
    return {**tree, path[0]: _replace(tree.get(path[0], {}), path[1:], change)} if path else change(tree)


class _OpenScopes(threading.local):
    """A thread's current scope, and the names that a `default_name` must avoid."""

    def __init__(self) -> None:
        self.current = VariableScope(False)
        self.taken: Tree = {}  # never edited in place, so that keeping it is a snapshot

    def unique(self, prefix: str) -> str:
        *parents, last = self.current.full_name(prefix).split("/")
        siblings = functools.reduce(lambda tree, part: tree.get(part, {}), parents, self.taken)
        suffix, count = "", 0
        while None in siblings.get(last + suffix, ()):
            count += 1
            suffix = f"_{count}"
        return prefix + suffix

    @contextlib.contextmanager
    def entered(self, scope: VariableScope, jumped: bool) -> Iterator[VariableScope]:
        outer, path = self.current, scope.name.split("/")
        on_entry = self.taken = _replace(self.taken, path, lambda tree: {**tree, None: True})
        self.current = scope
        try:
            yield scope
        finally:
            # Names inside are free again, so that a second pass with reuse=True finds the same ones.
            self.taken = on_entry if jumped else _replace(self.taken, path, lambda _: {None: True})
            self.current = outer


def _open_scopes() -> _OpenScopes:
    return per_graph("__varscope", _OpenScopes)


def get_variable_scope() -> VariableScope:
    """Return the current variable scope."""
    return _open_scopes().current


def _chain_getters(inner: Any, outer: Any) -> Any:
    def chained(getter: Any, *args: Any, **kwargs: Any) -> Any:
        return inner(functools.partial(outer, getter), *args, **kwargs)

    return inner if outer is None else chained


class variable_scope:
    """Prefix the names of variables, and set `get_variable`'s defaults, for a block."""

    def __init__(
        self,
        name_or_scope: Any,
        default_name: str | None = None,
        values: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        caching_device: Any = None,
        partitioner: Any = None,
        custom_getter: Any = None,
        reuse: Any = None,
        dtype: Any = None,
        use_resource: bool | None = None,
        constraint: Any = None,
        auxiliary_name_scope: bool = True,
    ) -> None:
        if name_or_scope is None and default_name is None:
            raise TypeError("variable_scope needs name_or_scope or default_name.")
        if not (reuse is None or reuse is AUTO_REUSE or isinstance(reuse, bool)):
            raise ValueError(f"reuse must be True, False, None or tf.AUTO_REUSE, not {reuse!r}.")
        if not isinstance(auxiliary_name_scope, bool):
            raise TypeError(f"auxiliary_name_scope must be True or False, not {auxiliary_name_scope!r}.")
        self._target, self._default_name = name_or_scope, default_name
        self._graph = graph_of(() if values is None else values)
        self._opens_name_scope, self._custom_getter = auxiliary_name_scope, custom_getter
        self._settings = {
            "_reuse": reuse or None,
            "_initializer": initializer,
            "_regularizer": regularizer,
            "_caching_device": caching_device,
            "_partitioner": partitioner,
            "_dtype": dtype,
            "_use_resource": use_resource,
            "_constraint": constraint,
        }
        self._blocks: list[contextlib.ExitStack] = []

    def __enter__(self) -> VariableScope:
        target = self._target
        if not isinstance(self._target, VariableScope | str | None):
            raise TypeError(f"name_or_scope must be a string or a VariableScope, not {type(target).__name__}.")
        if target is None and self._settings["_reuse"]:
            raise ValueError("reuse=True cannot be used without a name_or_scope")
        with contextlib.ExitStack() as block:
            block.enter_context(self._graph.as_default())
            scopes, jumped = _open_scopes(), isinstance(target, VariableScope)
            scope = copy.copy(target if jumped else scopes.current)
            label = target.name.rpartition("/")[2] if jumped else self._default_name if target is None else target
            if not self._opens_name_scope:
                label = self._graph.get_name_scope()
                label = label and label + "/"
            opened = block.enter_context(name_scope(label)) if label or target is None else ""
            if not jumped:
                scope._name = scope.full_name(scopes.unique(self._default_name or "") if target is None else target)
                scope._name_scope = opened
            vars(scope).update({key: value for key, value in self._settings.items() if value is not None})
            if self._custom_getter is not None:
                scope._custom_getter = _chain_getters(self._custom_getter, scope._custom_getter)
            block.enter_context(scopes.entered(scope, jumped))
            self._blocks.append(block.pop_all())
        return scope

    def __exit__(self, *_: Any) -> None:
        self._blocks.pop().close()


def variable_op_scope(
    values: Any,
    name_or_scope: Any,
    default_name: str | None = None,
    initializer: Any = None,
    regularizer: Any = None,
    caching_device: Any = None,
    partitioner: Any = None,
    custom_getter: Any = None,
    reuse: Any = None,
    dtype: Any = None,
    use_resource: bool | None = None,
    constraint: Any = None,
) -> variable_scope:
    """Open a `variable_scope`, with the arguments in their old order."""
    settings = (
        initializer,
        regularizer,
        caching_device,
        partitioner,
        custom_getter,
        reuse,
        dtype,
        use_resource,
    )
    return variable_scope(name_or_scope, default_name, values, *settings, constraint)


def get_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool | None = None,
    collections: Any = None,
    caching_device: Any = None,
    partitioner: Any = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    custom_getter: Any = None,
    constraint: Any = None,
    synchronization: Any = VariableSynchronization.AUTO,
    aggregation: Any = VariableAggregation.NONE,
) -> Any:
    """Make the variable `name` in the current variable scope, or return it if the scope reuses."""
    request = dict(locals())
    return get_variable_scope().get_variable(default_store(), **request)


def get_local_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = False,
    collections: Any = None,
    caching_device: Any = None,
    partitioner: Any = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    custom_getter: Any = None,
    constraint: Any = None,
    synchronization: Any = VariableSynchronization.AUTO,
    aggregation: Any = VariableAggregation.NONE,
) -> Any:
    """Like `get_variable`, for a variable that is local and never trainable."""
    collections, trainable = [*(collections or ()), GraphKeys.LOCAL_VARIABLES], False
    return get_variable(**locals())


def no_regularizer(_: Any) -> None:
    """Stand in for a regulariser, to switch off the scope's."""
