"""`tf.layers.Layer`: a layer that uses `get_variable` and the graph's collections."""

from collections.abc import Iterable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, executing_eagerly_outside_functions, get_collection_ref, name_scope
from tf1compat.graph.naming import snake_case
from tf1compat.keras.engine import base_layer, state
from tf1compat.keras.engine.input_spec import InputSpec

__all__ = ["InputSpec", "Layer"]


def _collect(key: str, items: Iterable[Any]) -> None:
    if items:
        collection = get_collection_ref(key)
        present = {id(item) for item in collection}
        collection.extend(item for item in items if item is not None and id(item) not in present)


class Layer(base_layer.Layer):
    """A layer that lives in the variable scope of its first call."""

    _scope: Any = None
    _current_scope: Any = None

    def __init__(self, trainable: bool = True, name: Any = None, dtype: Any = None, **kwargs: Any) -> None:
        scope, self._reuse = kwargs.pop("_scope", None), kwargs.pop("_reuse", None)
        from_scope = isinstance(name, ops.VariableScope)
        self._base_name = name.name if from_scope else name or snake_case(type(self).__name__)
        super().__init__(trainable, None if from_scope else name, dtype, **kwargs)
        if scope:
            with ops.variable_scope(scope) as self._scope:
                pass

    def _default_name(self) -> str:
        base = snake_case(type(self).__name__)
        return f"{base}_{state.get_uid(base)}"

    @property
    def scope_name(self) -> str:
        if self._scope is None:
            raise ValueError(f"Layer {self.name} has no variable scope until it is first called.")
        return self._scope.name

    def _set_scope(self, scope: Any = None) -> None:
        if self._scope is None:
            if scope is None and self._reuse:
                scope = self._base_name
            with ops.variable_scope(scope, self._base_name) as self._scope:
                pass

    def _own_scope(self) -> Any:
        return ops.variable_scope(self._scope, reuse=self.built or self._reuse, auxiliary_name_scope=False)

    def _name_scope(self) -> str:
        return self._current_scope.original_name_scope

    def _attributes(self, kind: Any) -> list[Any]:
        return []  # Unlike Keras's, these layers own only what `add_weight` makes.

    def _label(self, name: Any, variable: Any) -> str:
        return name

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        self._set_scope(kwargs.pop("scope", None))
        with self._own_scope() as self._current_scope:
            if "scope" in base_layer.call_parameters(self)[len(args) :]:
                kwargs["scope"] = self._current_scope
            outputs = super().__call__(inputs, *args, **kwargs)
        _collect(GraphKeys.UPDATE_OPS, self.updates)
        return outputs

    def add_weight(  # type: ignore[override]
        self,
        name: str,
        shape: Any,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        constraint: Any = None,
        use_resource: bool | None = None,
        synchronization: Any = ops.VariableSynchronization.AUTO,
        aggregation: Any = ops.VariableAggregation.NONE,
        partitioner: Any = None,
        **kwargs: Any,
    ) -> Any:
        """Make or reuse a variable in the layer's scope."""
        self._set_scope()
        with self._own_scope() as self._current_scope, name_scope(self._name_scope()):
            return super().add_weight(
                name,
                shape,
                dtype or self.dtype or dtypes.float32,
                self._current_scope.initializer if initializer is None else initializer,
                regularizer,
                trainable,
                constraint,
                partitioner,
                use_resource or None,
                synchronization,
                aggregation,
                getter=ops.get_variable,
                **kwargs,
            )

    def add_loss(self, losses: Any, inputs: Any = None) -> None:
        """Add losses to the layer and to the collection of regularisation losses."""
        if executing_eagerly_outside_functions():
            return super().add_loss(losses)  # A regularizer is computed anew whenever `losses` is read.
        before = len(self._losses)
        listed = losses if isinstance(losses, list | tuple) else [losses]
        super().add_loss([loss() if callable(loss) else loss for loss in listed])
        _collect(GraphKeys.REGULARIZATION_LOSSES, self._losses[before:])
