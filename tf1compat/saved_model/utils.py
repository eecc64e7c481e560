"""`tf.saved_model.utils`: tensors to and from TensorInfo messages."""

from typing import Any

from tf1compat import ops
from tf1compat.formats import messages
from tf1compat.graph.defaults import get_default_graph
from tf1compat.ops.serialization.node_names import prepend_name_scope

_SPARSE_PARTS = ("indices", "values", "dense_shape")


def build_tensor_info(tensor: Any) -> Any:
    """Return the TensorInfo of a tensor, variable or SparseTensor."""
    dtype = tensor.dtype.as_datatype_enum
    info = messages.TensorInfo(dtype=dtype, tensor_shape=tensor.get_shape().as_proto())
    if hasattr(tensor, "dense_shape"):
        for part in _SPARSE_PARTS:
            setattr(info.coo_sparse, f"{part}_tensor_name", getattr(tensor, part).name)
    else:
        info.name = tensor.name
    return info


def get_tensor_from_tensor_info(tensor_info: Any, graph: Any = None, import_scope: str | None = None) -> Any:
    """Return the tensor or SparseTensor that a TensorInfo names."""

    def find(name: str) -> Any:
        return (graph or get_default_graph()).get_tensor_by_name(prepend_name_scope(name, import_scope))

    encoding = tensor_info.WhichOneof("encoding")
    if encoding == "name":
        return find(tensor_info.name)
    if encoding == "coo_sparse":
        return ops.SparseTensor(*(find(getattr(tensor_info.coo_sparse, f"{p}_tensor_name")) for p in _SPARSE_PARTS))
    raise ValueError(f"This TensorInfo names neither a tensor nor a sparse tensor: {tensor_info}")
