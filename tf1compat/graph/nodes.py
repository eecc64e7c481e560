"""`tf.Operation` and `tf.Tensor`: a graph's nodes and the edges between them."""

import linecache
import operator
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn

from tf1compat.graph.devices import canonical_device
from tf1compat.graph.dtypes import DType
from tf1compat.graph.operators import Operators
from tf1compat.graph.registry import Kernel, OpKind, find_kernel
from tf1compat.graph.shapes import Shape, TensorShape, merge_shapes, to_shape_tuple

if TYPE_CHECKING:
    from tf1compat.graph.graphs import Graph

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def _find_user_frame() -> tuple[str, int]:
    frame: Any = sys._getframe(3)
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


def _alias(name: str) -> Any:
    return property(operator.attrgetter(name))


class OperatorNotAllowedInGraphError(TypeError):
    """Python asked a symbolic tensor for its value."""


class Tensor(Operators):
    """One output of an Operation. It has a value only during `Session.run`."""

    is_eager = False  # whether it holds its value

    def __init__(self, op: Operation, value_index: int, dtype: DType) -> None:
        self.op, self.value_index, self.dtype = op, value_index, dtype
        self.static_shape: Shape = None  # the static shape, as a plain tuple
        self._consumers: list[Operation] = []

    @property
    def name(self) -> str:
        return f"{self.op.name}:{self.value_index}"

    @property
    def graph(self) -> Graph:
        return self.op.graph

    @property
    def device(self) -> str:
        return self.op.device

    @property
    def shape(self) -> TensorShape:
        return TensorShape(self.static_shape)

    # Programs reach for TF's private spellings too.
    _shape, _name = shape, name
    _op, _dtype, _value_index = _alias("op"), _alias("dtype"), _alias("value_index")

    def get_shape(self) -> TensorShape:
        """Return the static shape."""
        return self.shape

    def set_shape(self, shape: Any) -> None:
        """Add to what is known of the static shape."""
        self.static_shape = merge_shapes(self.static_shape, to_shape_tuple(shape))

    def _shape_as_list(self) -> list[int | None] | None:
        return None if self.static_shape is None else list(self.static_shape)

    def _shape_tuple(self) -> Shape:
        return self.static_shape

    def _as_tf_output(self) -> Tensor:
        return self

    def _rank(self) -> int | None:
        return None if self.static_shape is None else len(self.static_shape)

    def consumers(self) -> list[Operation]:
        """Return the operations that take this tensor."""
        return list(self._consumers)

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        """Compute this tensor in `session`, or in the default one."""
        from tf1compat.graph.defaults import session_for

        return session_for(self, session).run(self, feed_dict)

    def capture_in(self, graph: Graph) -> Tensor:
        """Return the tensor that stands for this one in another graph. Only an eager tensor has one."""
        raise ValueError(f"{self} belongs to another graph.\n  {self.op.format_source_location()}")

    def experimental_ref(self) -> Tensor:
        """Return a hashable stand-in; in TF 1 a tensor is its own."""
        return self

    def deref(self) -> Tensor:
        """Undo `experimental_ref`."""
        return self

    def __bool__(self) -> NoReturn:
        raise OperatorNotAllowedInGraphError(
            f"Using a `tf.Tensor` as a Python `bool` is not allowed: '{self.name}' has no value until it is run. "
            "Use `is not None` to test for a tensor, and tf.cond to branch on its value."
        )

    __nonzero__ = __bool__

    def __iter__(self) -> NoReturn:
        raise OperatorNotAllowedInGraphError(f"'{self.name}' is not iterable: use tf.unstack or tf.map_fn.")

    def __copy__(self) -> Tensor:
        return self

    def __str__(self) -> str:
        shape = "" if self.static_shape is None else f", shape={self.shape}"
        device = f", device={self.device}" if self.device else ""
        return f'Tensor("{self.name}"{shape}, dtype={self.dtype.name}{device})'

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"


class Operation:
    """A node of a Graph. `Graph.create_op` makes them.

    `attrs` holds plain values: str, int, float, bool, DType, TensorShape, arrays, and lists of these.
    """

    context: Any = None  # the innermost branch or loop that it was built in
    colocated_with: tuple[Operation, ...] = ()
    gradient: Any = None  # a rule, or a registered rule's name, that replaces its type's own
    predicate: Any = None  # of the cond that a Merge ends
    device = ""
    _id = 0
    _graph, _inputs, _outputs, _node_def = _alias("graph"), _alias("inputs"), _alias("outputs"), _alias("node_def")
    _control_inputs, _control_flow_context = _alias("control_inputs"), _alias("context")
    _original_op = None
    _output_types = property(lambda self: [tensor.dtype for tensor in self.outputs])

    def __new__(cls, *args: Any, **kwargs: Any) -> Operation:
        if "node_def" in kwargs or (args and hasattr(args[0], "attr")):  # TF's own signature
            from tf1compat.ops.serialization.node_construction import NodeDefOperation

            cls = NodeDefOperation
        return object.__new__(cls)

    def __init__(
        self,
        graph: Graph,
        op_type: str,
        name: str,
        inputs: list[Tensor],
        dtypes: Iterable[DType],
        attrs: dict[str, Any],
    ) -> None:
        self.graph, self.type, self.name, self.inputs, self.attrs = graph, op_type, name, inputs, attrs
        self.outputs = [Tensor(self, index, dtype) for index, dtype in enumerate(dtypes)]
        self.control_inputs: list[Operation] = []
        self.kernel: Kernel | None = find_kernel(op_type, attrs)
        self.kind = self.kernel.kind if self.kernel else OpKind.COMPUTE
        self._built_at = _find_user_frame()

    # What a shape rule sees: `registry.Node`.

    @property
    def shapes(self) -> list[Shape]:
        return [tensor.static_shape for tensor in self.inputs]

    @property
    def num_outputs(self) -> int:
        return len(self.outputs)

    def value(self, index: int) -> Any:
        """Return an input's value if the graph fixes it, or None."""
        from tf1compat.graph.constant_folding import folded_value

        return folded_value(self.inputs[index])

    def value_as_shape(self, index: int) -> Shape:
        """Return what the graph fixes of an integer vector input's entries."""
        from tf1compat.graph.constant_folding import folded_shape

        return folded_shape(self.inputs[index])

    def infer_shapes(self) -> None:
        """Set the outputs' static shapes by the kernel's rule."""
        if self.kernel is None or self.kernel.infer_shape is None:
            return
        try:
            found = self.kernel.infer_shape(self)
        except ValueError as error:
            given = ", ".join(str(tensor.shape) for tensor in self.inputs)
            raise ValueError(f"{error} for '{self.name}' (op: '{self.type}') with input shapes: {given}.") from None
        for tensor, shape in zip(self.outputs, found if type(found) is list else [found]):
            tensor.static_shape = shape

    def values(self) -> tuple[Tensor, ...]:
        """Return the outputs."""
        return tuple(self.outputs)

    def get_attr(self, name: str) -> Any:
        """Return an attribute as TF does: text as bytes, shapes and tensors as messages."""
        if name == "_class" and self.colocated_with:
            return self.colocation_groups()
        if name not in self.attrs:
            raise ValueError(f"Operation '{self.name}' has no attr named '{name}'.")

        def public(value: Any) -> Any:
            if isinstance(value, list | tuple):
                return [public(item) for item in value]
            if isinstance(value, TensorShape):
                return value.as_proto()
            if hasattr(value, "ndim"):
                from tf1compat.ops.serialization.tensors import make_tensor_proto

                return make_tensor_proto(value)
            return value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value

        return public(self.attrs[name])

    @property
    def node_def(self) -> Any:
        from tf1compat.ops.serialization.graph_export import node_to_proto

        return node_to_proto(self)

    @property
    def op_def(self) -> Any:
        from tf1compat.ops.serialization.graph_export import op_def_proto

        return op_def_proto(self.type)

    @property
    def traceback(self) -> list[tuple[str, int, str, str]]:
        return [(*self._built_at, "", linecache.getline(*self._built_at).strip())]

    def format_source_location(self) -> str:
        """Return the sentence that tells a user which of their lines built this node."""
        file, line, _, text = self.traceback[0]
        return f"'{self.name}' was built at {os.path.basename(file)}:{line}" + (f": {text}" if text else "")

    def colocation_groups(self) -> list[bytes]:
        """Return TF's names for the groups of nodes that share this one's device."""
        return sorted(f"loc:@{op.name}".encode() for op in self.colocated_with or [self])

    def run(self, feed_dict: Any = None, session: Any = None) -> None:
        """Run this operation in `session`, or in the default one."""
        from tf1compat.graph.defaults import session_for

        session_for(self, session).run(self, feed_dict)

    def _set_device(self, device: Any) -> None:
        self.device = canonical_device(device)

    def _set_attr(self, attr_name: str, attr_value: Any) -> None:
        """Replace an attribute with the value of an AttrValue message."""
        from tf1compat.formats.attr_values import attribute_from_proto

        value = attribute_from_proto(attr_value)
        if attr_name == "_class":
            self.colocated_with = tuple(self.graph.get_operation_by_name(name.removeprefix("loc:@")) for name in value)
        elif attr_name == "_gradient_op_type":
            self.gradient = value
        else:
            self.attrs = self.attrs | {attr_name: value}
            self.kernel = find_kernel(self.type, self.attrs)
        self.graph.note_edit(self)

    def _update_input(self, index: int, tensor: Tensor) -> None:
        self.inputs[index]._consumers.remove(self)
        self.inputs[index] = tensor
        tensor._consumers.append(self)
        self.graph.note_edit(self)

    def _add_control_input(self, op: Operation) -> None:
        if op not in self.control_inputs:
            self.control_inputs.append(op)
            self.graph.note_edit(self)

    def _add_control_inputs(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            self._add_control_input(op)

    def _get_control_flow_context(self) -> Any:
        return self.context

    def __str__(self) -> str:
        return str(self.node_def)

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"
