"""Top-level names for constants, placeholders and calls into Python."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.graph.constant_folding import constant_value as get_static_value
    from tf1compat.graph.defaults import executing_eagerly
    from tf1compat.ops.core.constants import (
        constant,
        convert_to_tensor,
        convert_to_tensor_or_indexed_slices,
        is_tensor,
        register_tensor_conversion_function,
    )
    from tf1compat.ops.core.effects import Assert, Print, numpy_function, print, py_func, timestamp
    from tf1compat.ops.core.modes import (
        control_flow_v2_enabled,
        disable_control_flow_v2,
        disable_eager_execution,
        disable_resource_variables,
        disable_tensor_equality,
        disable_v2_behavior,
        disable_v2_tensorshape,
        enable_control_flow_v2,
        enable_eager_execution,
        enable_resource_variables,
        enable_tensor_equality,
        enable_v2_behavior,
        enable_v2_tensorshape,
        resource_variables_enabled,
    )
    from tf1compat.ops.core.refusals import load_op_library
    from tf1compat.ops.core.routing import (
        group,
        guarantee_const,
        identity,
        identity_n,
        no_op,
        placeholder,
        placeholder_with_default,
        stop_gradient,
        tuple,
    )

__getattr__, __dir__ = lazy(__name__)
