"""The layers that a functional model adds by itself: for plain ops, and for `add_loss` and `add_metric`."""

from collections.abc import Container
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.formats.attr_values import attribute_from_proto
from tf1compat.graph import nest
from tf1compat.graph.defaults import get_default_graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.signatures import get_op_signature
from tf1compat.keras.engine import state
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.calls import Call

_PREFIX = "tf_op_layer_"


class TensorFlowOpLayer(Layer):
    """One op between two layers. `constants` holds, by index, the inputs that do not depend on the model's."""

    _op: Operation | None = None

    def __init__(
        self, node_def: Any, name: str, constants: Any = None, trainable: bool = True, dtype: Any = None
    ) -> None:
        super().__init__(trainable, _PREFIX + name, dtype)
        self._node_def, self.built = node_def, True
        self._constants = {int(index): value for index, value in (constants or {}).items()}

    @classmethod
    def wrap_op(cls, op: Operation, symbolic: Container[Tensor]) -> Call:
        """Record `op`, which exists already, as the call of a layer on its inputs that are in `symbolic`."""
        layer = cls(None, op.name, {index: x for index, x in enumerate(op.inputs) if x not in symbolic})
        layer._op = op
        outputs = op.outputs[0] if len(op.outputs) == 1 else list(op.outputs)
        call = Call(layer, [x for x in op.inputs if x in symbolic], (), {}, outputs)
        call.register()
        return call

    def _get_op(self) -> Operation:
        assert self._op is not None
        if self._op.context or self._op.type in ("Switch", "Merge"):
            raise NotImplementedError(
                f"Between a model's layers, put the branch or loop of '{self._op.name}' in a Lambda."
            )
        return self._op

    def _name_scope(self) -> str:
        return self.name.rpartition("/")[2]

    def call(self, inputs: Any) -> Any:
        arguments = nest.flatten(inputs)
        for index, constant in sorted(self._constants.items()):
            arguments.insert(index, _recreate_in_default_graph(constant) if self._op else constant)
        if self._op is None:
            outputs = self._import_node(arguments)
        else:
            op = self._get_op()
            types, name = [output.dtype for output in op.outputs], op.name.rpartition("/")[2]
            outputs = get_default_graph().create_op(op.type, arguments, types, name=name, attrs=op.attrs).outputs
        return outputs[0] if len(outputs) == 1 else list(outputs)

    def _import_node(self, arguments: list[Any]) -> list[Tensor]:
        from google.protobuf import json_format

        from tf1compat.formats import messages

        graph_def = messages.GraphDef()
        node = json_format.ParseDict(self._node_def, graph_def.node.add())
        node.name, node.device = "op", ""
        node.input[:] = [f"input_{index}" for index in range(len(arguments))]
        input_map = {}
        for name, argument, dtype in zip(node.input, arguments, _list_input_types(node), strict=True):
            graph_def.node.add(name=name, op="Placeholder").attr["dtype"].type = dtype
            input_map[name] = ops.convert_to_tensor(argument, dtype)
        (op,) = ops.import_graph_def(graph_def, input_map, ["op"], name="import") or []
        return op.outputs

    def get_config(self) -> dict[str, Any]:
        from google.protobuf import json_format

        node_def = self._node_def or json_format.MessageToDict(self._get_op().node_def)
        values = state.batch_get_value(self._constants.values()) if self._op else self._constants.values()
        constants = {index: np.asarray(value).tolist() for index, value in zip(self._constants, values)}
        name = self.name.removeprefix(_PREFIX)
        return {"name": name, "trainable": self.trainable, "dtype": self.dtype} | {
            "node_def": node_def,
            "constants": constants,
        }


def _recreate_in_default_graph(tensor: Tensor) -> Tensor:
    """Return a tensor of Keras's graph, which depends on no input, for a call in eager mode or in a `tf.function`."""
    if not state.is_transient():
        return tensor
    op = tensor.op
    if eager := [original for original, stand_in in op.graph.eager_captures.items() if stand_in is tensor]:
        return eager[0]
    inputs, types = [*map(_recreate_in_default_graph, op.inputs)], [output.dtype for output in op.outputs]
    return get_default_graph().create_op(op.type, inputs, types, attrs=op.attrs).outputs[tensor.value_index]


def _list_input_types(node: Any) -> list[int]:
    """Return the DataType number of each input of a NodeDef."""
    signature = get_op_signature(node.op)
    if signature is None:
        raise ValueError(f"The model's configuration has a node of the unknown op type {node.op!r}.")
    attrs = signature.defaults | {
        name: attribute_from_proto(node.attr[name], attribute.kind)
        for name, attribute in signature.attrs.items()
        if name in node.attr
    }
    return [dtype.as_datatype_enum for argument in signature.inputs for dtype in argument.dtypes(attrs)]


class AddLoss(Layer):
    """Adds its input to the model's losses."""

    def __init__(self, unconditional: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.unconditional = unconditional

    def call(self, inputs: Any) -> Any:
        self.add_loss(inputs)
        return inputs


class AddMetric(Layer):
    """Adds its input to the model's metrics."""

    def __init__(self, aggregation: str | None = None, metric_name: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.aggregation, self.metric_name = aggregation, metric_name

    def call(self, inputs: Any) -> Any:
        self.add_metric(inputs, self.aggregation, self.metric_name)
        return inputs
