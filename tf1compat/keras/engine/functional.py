"""A model's inputs, and repeating on new tensors what led from them to its outputs."""

from collections.abc import Iterator
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.keras.engine import state
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.calls import Call, flatten_tensors, get_call, is_convertible_object
from tf1compat.keras.engine.op_layer import TensorFlowOpLayer

Step = Call | Operation


class InputLayer(Layer):
    """The start of a functional model: a placeholder, or a given tensor."""

    @state.in_symbolic_graph
    def __init__(
        self,
        input_shape: Any = None,
        batch_size: int | None = None,
        dtype: Any = None,
        input_tensor: Any = None,
        sparse: bool = False,
        name: str | None = None,
        ragged: bool = False,
        **kwargs: Any,
    ) -> None:
        if ragged:
            raise NotImplementedError("tf1compat's Keras models take no ragged inputs.")
        name = name or f"input_{state.get_uid('input')}"
        dtype = dtypes.as_dtype(dtype or (state.floatx() if input_tensor is None else input_tensor.dtype))
        shape = (input_shape,) if isinstance(input_shape, int) else input_shape
        super().__init__(name=name, dtype=dtype.base_dtype, input_shape=shape, batch_size=batch_size, **kwargs)
        self.sparse, self.built = sparse, True
        if input_tensor is None:
            tensor = (ops.sparse_placeholder if sparse else ops.placeholder)(dtype, self._batch_input_shape, name)
        else:
            if not ops.is_tensor(input_tensor):
                raise ValueError(f"`input_tensor` must be a symbolic tensor, got {type(input_tensor).__name__}.")
            tensor = ops.convert_to_tensor(input_tensor) if isinstance(input_tensor, ops.Variable) else input_tensor
            self._batch_input_shape = self._get_shape_tuple(tensor) or self._batch_input_shape
        # A model does not ask for data for a tensor that can be computed.
        self.is_placeholder = sparse or tensor.op.type == "Placeholder"
        state.graph_state().inputs.append(tensor)
        Call(self, tensor, (), {}, tensor).register()

    def get_config(self) -> dict[str, Any]:
        shape = self._batch_input_shape
        return {"batch_input_shape": shape, "dtype": self.dtype, "sparse": self.sparse, "ragged": False} | {
            "name": self.name
        }

    def get_output_shape_at(self, node_index: int) -> Any:
        return self._present_output_shape(super().get_output_shape_at(node_index))

    get_input_shape_at = get_output_shape_at

    def _present_output_shape(self, shape: Any) -> Any:
        return [shape]


def create_input(layer_class: type[InputLayer], shape: Any, tensor: Any, **options: Any) -> Tensor:
    """Return the output of a new input layer, given the arguments of `Input`."""
    if (batch_shape := options.pop("batch_shape", None)) is not None:
        options["batch_input_shape"] = batch_shape
    if shape is None and tensor is None and "batch_input_shape" not in options:
        raise ValueError("Input needs a `shape` or a `tensor`.")
    return layer_class(input_shape=shape, input_tensor=tensor, **options).output


def Input(
    shape: Any = None,
    batch_size: int | None = None,
    name: str | None = None,
    dtype: Any = None,
    sparse: bool = False,
    tensor: Any = None,
    ragged: bool = False,
    **kwargs: Any,
) -> Tensor:
    """Return an input for a functional model. `shape` leaves out the batch axis."""
    options = {"batch_size": batch_size, "name": name, "dtype": dtype, "sparse": sparse, "ragged": ragged}
    return create_input(InputLayer, shape, tensor, **options, **kwargs)


def list_sources(step: Step) -> list[Any]:
    """Return the tensors that a layer call or an op consumes."""
    if isinstance(step, Operation):
        return list(step.inputs)
    return [] if isinstance(step.layer, InputLayer) else flatten_tensors([step.inputs, step.args, step.kwargs])


def get_source_inputs(tensor: Any, layer: Any = None, node_index: int | None = None) -> Any:
    """Return the `Input`s behind a layer's output. Any other tensor is returned as it is."""
    if get_call(tensor) is None:
        return tensor
    inputs, visited, worklist = [], set(), [tensor if layer is None else layer.get_output_at(node_index or 0)]
    while worklist:
        if (item := worklist.pop()) not in visited:
            visited.add(item)
            call = get_call(item)
            if call and isinstance(call.layer, InputLayer):
                inputs.append(item)
            worklist += list_sources(call or item.op)[::-1]
    return inputs


class Route:
    """The layer calls between some inputs and outputs. A plain op between two layers becomes a layer too."""

    def __init__(self, inputs: Any, outputs: Any, side_outputs: tuple[Tensor, ...] = ()) -> None:
        self.inputs, self.outputs, self.side_outputs = inputs, outputs, side_outputs
        for tensor in nest.flatten([inputs, outputs]):
            if not flatten_tensors(tensor):
                raise ValueError(f"A model's inputs and outputs must be tensors, got {tensor!r}.")
        self._inputs = set(nest.flatten(inputs))
        if len(self._inputs) < len(nest.flatten(inputs)):
            raise ValueError(f"A tensor appears more than once among the model's inputs: {inputs}")
        # A later call can take over a tensor's `_keras_call`, so the route keeps its own record.
        self.producers: dict[Any, Call] = {}
        self.calls: list[Call] = []
        self._visit_order: dict[Step, int] = {}
        reachable = set(self._inputs)
        for step in self._walk([*nest.flatten(outputs), *side_outputs, *nest.flatten(inputs)]):
            if isinstance(step, Operation):
                if reachable.isdisjoint(step.inputs):
                    continue  # Constants and variables are shared by every call.
                position = self._visit_order[step]
                step = TensorFlowOpLayer.wrap_op(step, reachable)
                self._visit_order[step] = position
            elif isinstance(step.layer, InputLayer) and step.outputs not in self._inputs:
                raise ValueError(
                    f"Graph disconnected: the outputs need the input layer {step.layer.name}, "
                    "which is not among the model's inputs."
                )
            self.calls.append(step)
            self.producers.update(dict.fromkeys(flatten_tensors(step.outputs), step))
            reachable.update(flatten_tensors(step.outputs))

    def _find_producers(self, tensors: list[Any]) -> list[Step]:
        steps = [(tensor, get_call(tensor) or tensor.op) for tensor in tensors]
        return [
            step
            for tensor, step in steps
            if tensor not in self._inputs or isinstance(getattr(step, "layer", None), InputLayer)
        ]

    def _walk(self, tensors: list[Any]) -> Iterator[Step]:
        """Yield each step that `tensors` need, after those that it needs."""
        worklist = [(step, False) for step in reversed(self._find_producers(tensors))]
        while worklist:
            step, is_expanded = worklist.pop()
            if is_expanded:
                yield step
            elif step not in self._visit_order:
                self._visit_order[step] = len(self._visit_order)
                producers = self._find_producers(list_sources(step))
                worklist += [(step, True), *((producer, False) for producer in reversed(producers))]

    def sort_layers(self) -> list[Layer]:
        """Return the layers in Keras's order, which weight files follow: farthest from the outputs first."""
        call_depths: dict[Call, int] = {}
        layer_depths: dict[int, int] = {}
        for call in reversed(self.calls):
            # Every call of a shared layer is as deep as the deepest so far.
            depth = max(call_depths.get(call, 0), layer_depths.get(id(call.layer), 0))
            call_depths[call] = layer_depths[id(call.layer)] = depth
            for producer in filter(None, map(self.producers.get, list_sources(call))):
                call_depths[producer] = max(call_depths.get(producer, 0), depth + 1)
        layers = {id(call.layer): call.layer for call in sorted(self.calls, key=self._visit_order.__getitem__)}
        return sorted(layers.values(), key=lambda layer: -layer_depths[id(layer)])

    def replay(self, inputs: list[Any]) -> Any:
        """Return the outputs for other inputs, which come as a flat list."""
        current = dict(zip(nest.flatten(self.inputs), inputs))

        def substitute(structure: Any) -> Any:
            return nest.map_structure(lambda x: current.get(x, x) if flatten_tensors(x) else x, structure)

        for call in self.calls:
            if not isinstance(call.layer, InputLayer):
                outputs = call.layer(substitute(call.inputs), *substitute(call.args), **substitute(call.kwargs))
                for recorded, output in zip(nest.flatten(call.outputs), nest.flatten(outputs)):
                    current[recorded] = output
                    if is_convertible_object(recorded):  # An op layer consumes the converted tensor.
                        current[ops.convert_to_tensor(recorded)] = ops.convert_to_tensor(output)
        return substitute(self.outputs)
