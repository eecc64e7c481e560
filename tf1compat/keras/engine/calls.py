"""Records of layer calls, from which a functional model is assembled, and what their tensors depend on."""

import collections
import dataclasses
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from tf1compat.graph import nest
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.core.constants import convert_to_tensor, has_conversion_function, is_tensor
from tf1compat.ops.sparse.sparse_tensor import SparseTensor

if TYPE_CHECKING:
    from tf1compat.keras.engine.base_layer import Layer


class KerasHistory(NamedTuple):
    """The layer, call and output that produced a tensor. Programs read it as `tensor._keras_history`."""

    layer: Layer
    node_index: int
    tensor_index: int


@dataclasses.dataclass(eq=False)
class Call:
    """One application of a layer. Keras calls it a node, and the properties have Keras's names."""

    layer: Layer
    inputs: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    outputs: Any

    @property
    def outbound_layer(self) -> Layer:
        return self.layer

    @property
    def input_tensors(self) -> Any:
        return self.layer._present_node_values(self.inputs)

    @property
    def output_tensors(self) -> Any:
        return self.layer._present_node_values(self.outputs)

    @property
    def arguments(self) -> dict[str, Any]:
        return self.kwargs

    def list_histories(self) -> list[KerasHistory]:
        """Return the history of each input that a layer produced."""
        tensors = [] if self.inputs is self.outputs else flatten_tensors(self.inputs)
        return [tensor._keras_history for tensor in tensors if get_call(tensor)]

    @property
    def inbound_layers(self) -> Any:
        layers = [history.layer for history in self.list_histories()]
        return self.layer._present_node_values(layers[0] if len(layers) == 1 else layers)

    @property
    def node_indices(self) -> list[int]:
        return [history.node_index for history in self.list_histories()]

    @property
    def tensor_indices(self) -> list[int]:
        return [history.tensor_index for history in self.list_histories()]

    def register(self) -> None:
        """Add this call to its layer, and mark it as the producer of its outputs."""
        node_index = len(self.layer._inbound_nodes)
        self.layer._calls.append(self)
        for history in self.list_histories():
            history.layer._outbound_calls.append(self)
        for index, tensor in enumerate(nest.flatten(self.outputs)):
            if isinstance(tensor, Tensor | SparseTensor) or is_convertible_object(tensor):
                vars(tensor).update(_keras_call=self, _keras_history=KerasHistory(self.layer, node_index, index))


def is_convertible_object(value: object) -> bool:
    """Tell whether `value` is an object of a user's class that converts to a tensor, such as a distribution."""
    return not is_tensor(value) and has_conversion_function(value) and hasattr(value, "__dict__")


def unwrap_convertible(value: Any) -> Any:
    """Return the tensor that a convertible object represents. Any other `value` is returned unchanged."""
    return convert_to_tensor(value) if is_convertible_object(value) else value


def get_call(tensor: object) -> Call | None:
    """Return the layer call that produced `tensor`, if any."""
    return getattr(tensor, "_keras_call", None)


def get_mask(tensor: object) -> Tensor | None:
    """Return the mask that a layer attached to `tensor`, if any."""
    return getattr(tensor, "_keras_mask", None)


def flatten_tensors(structure: object) -> list[Any]:
    """Return the dense and sparse tensors in a nested structure, and the layer outputs that convert to tensors."""
    return [item for item in nest.flatten(structure) if isinstance(item, Tensor | SparseTensor) or get_call(item)]


def find_dependent_ops(sources: Iterable[Any]) -> set[Operation]:
    """Return the ops that depend on any tensor in `sources`, through data or control edges."""
    tensors = [source.values if isinstance(source, SparseTensor) else unwrap_convertible(source) for source in sources]
    if not tensors:
        return set()
    control_consumers = collections.defaultdict(list)
    for op in tensors[0].graph.get_operations():
        for predecessor in op.control_inputs:
            control_consumers[predecessor].append(op)
    dependents = {op for tensor in tensors for op in tensor.consumers()}
    worklist = list(dependents)
    while worklist:
        op = worklist.pop()
        successors = {consumer for tensor in op.outputs for consumer in tensor.consumers()}
        successors = successors.union(control_consumers.get(op, ())) - dependents
        dependents |= successors
        worklist += successors
    return dependents | {tensor.op for tensor in tensors}
