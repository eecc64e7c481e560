"""Top-level names for conditionals, loops, tensor arrays and the functions built on them."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.control_flow.branches import cond
    from tf1compat.ops.control_flow.cases import case, switch_case
    from tf1compat.ops.control_flow.higher_order import foldl, foldr, map_fn, scan, vectorized_map
    from tf1compat.ops.control_flow.loops import while_loop
    from tf1compat.ops.control_flow.tensor_arrays import TensorArray

__getattr__, __dir__ = lazy(__name__)
