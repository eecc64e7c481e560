"""`tf.compat.v2.strings`."""

from tf1compat import strings as _v1
from tf1compat.compat.v2.adapters import inherit_names, reorder_parameters

length = reorder_parameters(_v1.length, "input unit name")
reduce_join = reorder_parameters(_v1.reduce_join, "inputs axis keepdims separator name")
split = reorder_parameters(_v1.split, "input sep maxsplit name", result_type="RaggedTensor")
substr = reorder_parameters(_v1.substr, "input pos len unit name")
to_hash_bucket = reorder_parameters(_v1.to_hash_bucket, "input num_buckets name")
to_number = reorder_parameters(_v1.to_number, "input out_type name")


__getattr__, __dir__ = inherit_names(globals(), _v1)
