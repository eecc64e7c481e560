"""Tensor conversion, name scopes and collection serialization."""

import itertools
from collections.abc import Iterable
from typing import Any

from tf1compat.eager.tensors import EagerTensor
from tf1compat.graph.composites import IndexedSlices, IndexedSlicesValue
from tf1compat.graph.defaults import executing_eagerly_outside_functions, get_name_scope, graph_of
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.operators import Operators
from tf1compat.ops.autodiff.registry import get_gradient_function, gradient_registry
from tf1compat.ops.core import constants
from tf1compat.ops.core.constants import convert_n_to_tensor, convert_n_to_tensor_or_indexed_slices
from tf1compat.ops.serialization.node_names import prepend_name_scope, strip_name_scope
from tf1compat.ops.sparse.sparse_tensor import SparseTensor
from tf1compat.train.saving.stored_collections import register_proto_function

internal_convert_to_tensor_or_indexed_slices = constants.convert_to_tensor_or_indexed_slices
convert_to_tensor_or_composite = constants.convert_to_tensor_or_indexed_slices
_TensorLike = Tensor | SparseTensor | IndexedSlices  # Keras passes it to isinstance.
_gradient_registry = gradient_registry
_dense_tensor_types: list[type] = [Operators]
_uids = itertools.count()


def uid() -> int:
    """Return an integer that is unique in this process."""
    return next(_uids)


def internal_convert_to_tensor(
    value: object,
    dtype: object = None,
    name: str | None = None,
    as_ref: bool = False,
    preferred_dtype: object = None,
    ctx: object = None,
) -> Tensor:
    """Convert `value` to a Tensor. With `as_ref`, a variable converts to its mutable reference."""
    return constants.internal_convert_to_tensor(value, dtype, name, as_ref, preferred_dtype)


def register_dense_tensor_like_type(tensor_type: type) -> None:
    """Make `is_dense_tensor_like` accept a class that has the properties `name` and `dtype`."""
    for name in ("name", "dtype"):
        if not isinstance(getattr(tensor_type, name, None), property):
            raise TypeError(f"Type {tensor_type.__name__} does not define a `{name}` property.")
    _dense_tensor_types.append(tensor_type)


def is_dense_tensor_like(t: object) -> bool:
    """Return whether `t` is a tensor, a variable or an instance of a registered class."""
    return isinstance(t, tuple(_dense_tensor_types))


def set_shapes_for_outputs(op: Operation) -> None:
    """Infer the static shapes of a node whose inputs were added after its construction."""
    op.infer_shapes()


def name_from_scope_name(name: str) -> str:
    """Return a scope's name without its trailing slash."""
    return name.removesuffix("/")


def _get_graph_from_inputs(op_input_list: Iterable[Any], graph: Graph | None = None) -> Graph:
    """Return the graph of the inputs, which must be `graph` if that is given."""
    if graph is None:
        return graph_of(op_input_list)
    with graph.as_default():
        if graph_of(op_input_list) is not graph:
            raise ValueError("The inputs are not from the given graph")
    return graph
