"""`tf.compat.v2.sparse`."""

from typing import Any

from tf1compat import sparse as _v1
from tf1compat.compat.v2.adapters import inherit_names, reorder_parameters

concat = reorder_parameters(_v1.concat, "axis sp_inputs expand_nonconcat_dims name")
segment_mean = reorder_parameters(_v1.segment_mean, "data indices segment_ids num_segments name")
segment_sqrt_n = reorder_parameters(_v1.segment_sqrt_n, "data indices segment_ids num_segments name")
segment_sum = reorder_parameters(_v1.segment_sum, "data indices segment_ids num_segments name")
split = reorder_parameters(_v1.split, "sp_input num_split axis name")


def reduce_max(
    sp_input: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    output_is_sparse: bool = False,
    name: str | None = None,
) -> Any:
    """Return the maximum of a SparseTensor along `axis`."""
    return (_v1.reduce_max_sparse if output_is_sparse else _v1.reduce_max)(sp_input, axis, keepdims)


def reduce_sum(
    sp_input: Any,
    axis: Any = None,
    keepdims: bool | None = None,
    output_is_sparse: bool = False,
    name: str | None = None,
) -> Any:
    """Return the sum of a SparseTensor along `axis`."""
    return (_v1.reduce_sum_sparse if output_is_sparse else _v1.reduce_sum)(sp_input, axis, keepdims)


__getattr__, __dir__ = inherit_names(globals(), _v1)
