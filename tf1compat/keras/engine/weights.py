"""The variables, losses, updates and metrics that a layer owns, with those of the layers that it holds."""

import functools
import inspect
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import executing_eagerly, get_default_graph, init_scope, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.engine import configuration, state
from tf1compat.keras.engine.calls import find_dependent_ops, flatten_tensors
from tf1compat.ops.variable_scopes.partitions import PartitionedVariable
from tf1compat.ops.variable_scopes.store import default_initializer


class _Traversal(threading.local):
    def __init__(self) -> None:
        self.ancestors: set[int] = set()  # A layer may hold a reference to the model that holds it.


_traversal = _Traversal()


def deduplicate[T](items: Iterable[T]) -> list[T]:
    """Return the first occurrence of each object."""
    return list({id(item): item for item in items}.values())


def _find_instances(value: Any, kind: Any, visited: set[int]) -> Iterator[Any]:
    """Yield the instances of `kind` in a value and its nested lists, tuples and dicts."""
    if isinstance(value, kind):
        yield value
    elif isinstance(value, list | tuple | dict) and id(value) not in visited:
        visited.add(id(value))
        for item in value.values() if isinstance(value, dict) else value:
            yield from _find_instances(item, kind, visited)


def as_list(value: Any) -> list[Any]:
    """Return a list or tuple as a list, and anything else in one."""
    return list(value) if isinstance(value, list | tuple) else [value]


def _compute_penalty(label: str, regularizer: Callable[[Any], Tensor], variable: Any) -> Tensor:
    with name_scope(label + "/Regularizer"):
        return regularizer(variable)


def get_op(item: Any) -> Operation:
    """Return the op behind a loss or an update. A pair of a variable and its new value is an update too."""
    item = item[1] if isinstance(item, tuple) else item
    return getattr(item, "op", item)


def _select_dependent(inputs: Any, items: list[Any]) -> list[Any]:
    if inputs is None:
        placeholders = [op for op in get_default_graph().get_operations() if op.type == "Placeholder"]
        dependents = find_dependent_ops(op.outputs[0] for op in placeholders)
    else:
        dependents = find_dependent_ops(flatten_tensors(inputs))
    return [item for item in items if (get_op(item) in dependents) == (inputs is not None)]


class WeightOwner:
    """The part of a layer that holds state. It works without its constructor, which many cells never call."""

    stateful = False
    built = False
    _name: str
    _trainable = True
    _transient_losses: tuple[Any, ...] = ()  # those of the latest eager call
    _transient_step = 0
    _dtype: str | None = None
    _trainable_weights: list[Any]
    _non_trainable_weights: list[Any]
    _updates: list[Any]
    _losses: list[Any]
    _callable_losses: list[Callable[[], Any]]
    _metric_results: list[Any]  # tensors, each with its Metric as `_metric_obj`

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        owner = super().__new__(cls)
        owner._trainable_weights, owner._non_trainable_weights = [], []
        owner._updates, owner._losses, owner._callable_losses, owner._metric_results = [], [], [], []
        return owner

    @property
    def name(self) -> str:
        return self._name

    @property
    def dtype(self) -> Any:
        return self._dtype

    @property
    def trainable(self) -> bool:
        return self._trainable

    @trainable.setter
    def trainable(self, value: bool) -> None:
        for layer in self._list_family():
            layer._trainable = value

    def _resolve_argument(self, name: str, value: Any) -> Any:
        """Return the object that a constructor argument, such as `kernel_initializer="zeros"`, stands for."""
        return configuration.resolve_argument(name, value)

    # Adding

    def add_weight(
        self,
        name: str | None = None,
        shape: Any = None,
        dtype: Any = None,
        initializer: Any = None,
        regularizer: Any = None,
        trainable: bool | None = None,
        constraint: Any = None,
        partitioner: Any = None,
        use_resource: bool | None = None,
        synchronization: Any = ops.VariableSynchronization.AUTO,
        aggregation: Any = ops.VariableAggregation.NONE,
        **kwargs: Any,
    ) -> Any:
        """Make a variable that belongs to this layer."""
        dtype = dtypes.as_dtype(dtype or self.dtype or state.floatx())
        self._dtype = self._dtype or dtype.base_dtype.name
        if trainable is None:
            trainable = synchronization != ops.VariableSynchronization.ON_READ
        newest = get_default_graph().version
        getter = kwargs.pop("getter", None)
        variable = (getter or self._create_variable)(
            name=name,
            shape=() if shape is None else shape,
            dtype=dtype,
            initializer=self._resolve_argument("initializer", initializer) or default_initializer(str(name), dtype),
            # A Keras layer may be unfrozen later, so only `tf.layers` lets its flag decide.
            trainable=trainable and (getter is None or self.trainable),
            constraint=self._resolve_argument("constraint", constraint),
            partitioner=partitioner,
            use_resource=use_resource,
            synchronization=synchronization,
            aggregation=aggregation,
            **kwargs,
        )
        parts = list(variable) if isinstance(variable, PartitionedVariable) else [variable]
        (self._trainable_weights if trainable else self._non_trainable_weights).extend(parts)
        if regularizer := self._resolve_argument("regularizer", regularizer):
            for part in parts:
                if getter is None or part.op._id > newest:  # A reused variable is regularized already.
                    self.add_loss(functools.partial(_compute_penalty, self._label(name, part), regularizer, part))
        return variable

    def add_variable(self, *args: Any, **kwargs: Any) -> Any:
        """Make a variable, as `add_weight` does."""
        return self.add_weight(*args, **kwargs)

    def _label(self, name: Any, variable: Any) -> str:
        return variable.name.partition(":")[0]

    def _create_variable(
        self, shape: Any, dtype: Any, initializer: Any, partitioner: Any, use_resource: Any, **options: Any
    ) -> Any:
        if partitioner is not None:
            raise NotImplementedError("A Keras layer takes no partitioner: use tf.layers.")
        fill: Any = initializer() if inspect.isclass(initializer) else initializer
        sizes = TensorShape(shape).as_list()
        with init_scope():
            variable = ops.Variable(
                lambda: self._run_initializer(fill, sizes, dtype),
                dtype=dtype,
                use_resource=use_resource is not False,
                **options,
            )
            return state.track_variable(variable)

    def _run_initializer(self, initializer: Callable[..., Any], shape: list[int], dtype: dtypes.DType) -> Any:
        return initializer(shape, dtype=dtype)

    def add_loss(self, losses: Any, inputs: Any = None) -> None:
        """Add tensors, or functions that make them, to `losses`."""
        for loss in as_list(losses):
            if callable(loss):
                self._callable_losses.append(loss)
            elif loss is not None and state.is_transient() and not (executing_eagerly() and state.is_symbolic(loss)):
                self._transient_losses += (loss,)
            elif loss is not None:
                self._losses.append(ops.convert_to_tensor(loss))

    def add_update(self, updates: Any, inputs: Any = None) -> None:
        """Add nodes, functions that make them, or pairs of a variable and its new value to `updates`."""
        for update in as_list(updates):
            update = update() if callable(update) else update
            if update is not None and not state.is_transient():  # Otherwise it has run already.
                self._updates.append(update if isinstance(update, tuple) else get_op(update))

    def add_metric(self, value: Any, aggregation: str | None = None, name: str | None = None) -> None:
        """Report the mean of `value`, or the result of a Metric's call, in training and evaluation."""
        from tf1compat.keras.metrics.base import Mean

        if not hasattr(value, "_metric_obj"):
            if aggregation != "mean" or name is None:
                raise ValueError(
                    f"add_metric needs aggregation='mean' and a name, got aggregation={aggregation!r}, name={name!r}."
                )
            existing = (result._metric_obj for result in self._metric_results if result._metric_obj.name == name)
            value = (next(existing, None) or Mean(name))(value)
        if not (state.is_transient() and any(r._metric_obj is value._metric_obj for r in self._metric_results)):
            self._metric_results.append(value)

    def _expire_transient_losses(self, step: int) -> None:
        if self._transient_step != step:
            self._transient_step, self._transient_losses = step, ()

    # Collecting

    def _attributes(self, kind: Any) -> list[Any]:
        """Return the layers or variables that belong to this layer by being assigned to its attributes."""
        return deduplicate(_find_instances(vars(self), kind, set()))

    def _list_sublayers(self) -> list[Any]:
        return self._attributes(WeightOwner)

    def _list_family(self) -> list[Any]:
        """Return this layer and all below it, parents first."""
        family: dict[int, WeightOwner] = {}
        worklist = [self]
        while worklist:
            if id(layer := worklist.pop()) not in family:
                family[id(layer)] = layer
                worklist += reversed(layer._list_sublayers())
        return list(family.values())

    def _gather(self, attribute: str) -> list[Any]:
        """Concatenate a list attribute of the sublayers, any of which may override it."""
        if not (sublayers := self._list_sublayers()):
            return []
        ancestors = _traversal.ancestors
        is_outermost = id(self) not in ancestors
        ancestors.add(id(self))
        try:
            return [item for layer in sublayers if id(layer) not in ancestors for item in getattr(layer, attribute)]
        finally:
            if is_outermost:
                ancestors.remove(id(self))

    def _list_own_weights(self, trainable: bool) -> list[Any]:
        added = {id(v) for v in self._trainable_weights + self._non_trainable_weights}
        assigned = [v for v in self._attributes(ops.Variable) if id(v) not in added]
        listed = self._trainable_weights if trainable else self._non_trainable_weights
        return listed + [v for v in assigned if v.trainable == trainable]

    def _order_weights(self, own: list[Any], nested: list[Any]) -> list[Any]:
        return deduplicate(own + nested)

    @property
    def trainable_weights(self) -> list[Any]:
        if not self.trainable:
            return []
        return self._order_weights(self._list_own_weights(True), self._gather("trainable_weights"))

    @property
    def non_trainable_weights(self) -> list[Any]:
        fixed = self._order_weights(self._list_own_weights(False), self._gather("non_trainable_weights"))
        if self.trainable:
            return fixed
        return deduplicate(self._order_weights(self._list_own_weights(True), self._gather("trainable_weights")) + fixed)

    @property
    def weights(self) -> list[Any]:
        return deduplicate(self.trainable_weights + self.non_trainable_weights)

    @property
    def variables(self) -> list[Any]:
        return self.weights

    @property
    def trainable_variables(self) -> list[Any]:
        return self.trainable_weights

    @property
    def non_trainable_variables(self) -> list[Any]:
        return self.non_trainable_weights

    @property
    def submodules(self) -> tuple[Any, ...]:
        return tuple(self._list_family()[1:])

    def _list_own_losses(self) -> list[Any]:
        stored = list(self._transient_losses) if state.is_transient() and self._transient_losses else self._losses
        losses = stored + [compute() for compute in self._callable_losses]
        return [ops.convert_to_tensor(loss) for loss in losses if loss is not None]

    @property
    def losses(self) -> list[Any]:
        return [loss for layer in self._list_family() for loss in layer._list_own_losses()]

    @property
    def updates(self) -> list[Any]:
        return deduplicate(self._updates + self._gather("updates")) if self.trainable or self.stateful else []

    def _list_metric_results(self) -> list[Any]:
        return [result for layer in self._list_family() for result in layer._metric_results]

    @property
    def metrics(self) -> list[Any]:
        return deduplicate(result._metric_obj for result in self._list_metric_results())

    def get_updates_for(self, inputs: Any) -> list[Any]:
        """Return the updates that depend on `inputs`; for None, those that depend on no placeholder."""
        return _select_dependent(inputs, self.updates)

    def get_losses_for(self, inputs: Any) -> list[Any]:
        """Return the losses that depend on `inputs`; for None, those that depend on no placeholder."""
        return _select_dependent(inputs, self.losses)

    # Values

    def count_params(self) -> int:
        """Return how many numbers the variables hold."""
        if not self.built:
            raise ValueError(f"Layer {self.name} has no parameters to count until it is built.")
        return count_elements(self.weights)

    def _list_exchanged_weights(self) -> list[Any]:
        """Return the variables in the order of `get_weights`."""
        return self.weights

    def get_weights(self) -> list[np.ndarray]:
        """Return the values of the variables."""
        return state.batch_get_value(self._list_exchanged_weights())

    def set_weights(self, weights: Iterable[Any]) -> None:
        """Set all the variables."""
        state.assign_weights(self._list_exchanged_weights(), list(weights), f"Layer {self.name}")


def count_elements(variables: Iterable[Any]) -> int:
    """Return how many numbers some variables hold together."""
    return sum(variable.shape.num_elements() for variable in deduplicate(nest.flatten(list(variables))))
