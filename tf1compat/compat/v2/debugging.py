"""`tf.compat.v2.debugging`."""

from tf1compat import debugging as _v1
from tf1compat.compat.v2.adapters import inherit_names, reorder_parameters

assert_all_finite = reorder_parameters(_v1.assert_all_finite, "x message name")
assert_equal = reorder_parameters(_v1.assert_equal, "x y message summarize name")
assert_greater = reorder_parameters(_v1.assert_greater, "x y message summarize name")
assert_greater_equal = reorder_parameters(_v1.assert_greater_equal, "x y message summarize name")
assert_less = reorder_parameters(_v1.assert_less, "x y message summarize name")
assert_less_equal = reorder_parameters(_v1.assert_less_equal, "x y message summarize name")
assert_negative = reorder_parameters(_v1.assert_negative, "x message summarize name")
assert_non_negative = reorder_parameters(_v1.assert_non_negative, "x message summarize name")
assert_non_positive = reorder_parameters(_v1.assert_non_positive, "x message summarize name")
assert_positive = reorder_parameters(_v1.assert_positive, "x message summarize name")
assert_near = reorder_parameters(_v1.assert_near, "x y rtol atol message summarize name")
assert_none_equal = reorder_parameters(_v1.assert_none_equal, "x y summarize message name")
assert_rank = reorder_parameters(_v1.assert_rank, "x rank message name")
assert_rank_at_least = reorder_parameters(_v1.assert_rank_at_least, "x rank message name")
assert_rank_in = reorder_parameters(_v1.assert_rank_in, "x ranks message name")
assert_scalar = reorder_parameters(_v1.assert_scalar, "tensor message name")


__getattr__, __dir__ = inherit_names(globals(), _v1)
