"""`tf.compat.v2.io`."""

from typing import Any

from tf1compat import io as _v1
from tf1compat import ops
from tf1compat.compat.v2.adapters import inherit_names, reorder_parameters
from tf1compat.graph.nodes import Tensor

decode_csv = reorder_parameters(
    _v1.decode_csv, "records record_defaults field_delim use_quote_delim na_value select_cols name"
)
parse_example = reorder_parameters(_v1.parse_example, "serialized features example_names name")
parse_single_example = reorder_parameters(_v1.parse_single_example, "serialized features example_names name")
serialize_many_sparse = reorder_parameters(_v1.serialize_many_sparse, "sp_input out_type name")
serialize_sparse = reorder_parameters(_v1.serialize_sparse, "sp_input out_type name")


def decode_raw(
    input_bytes: Any,
    out_type: Any,
    little_endian: bool = True,
    fixed_length: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Reinterpret strings as numbers, after padding or truncating each to `fixed_length` bytes."""
    if fixed_length is not None:
        input_bytes = ops.substr(ops.add(input_bytes, bytes(fixed_length)), 0, fixed_length)
    return _v1.decode_raw(input_bytes, out_type, little_endian, name)


__getattr__, __dir__ = inherit_names(globals(), _v1)
