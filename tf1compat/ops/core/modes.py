"""TF's switches between graph and eager mode, and between TF 1 and TF 2 behavior."""

from typing import Any

from tf1compat.graph import defaults
from tf1compat.graph.modes import modes


def enable_eager_execution(config: Any = None, device_policy: Any = None, execution_mode: Any = None) -> None:
    """Run ops as they are called, from now on. Call this before building any graph."""
    from tf1compat.eager import context

    if config is not None and type(config).__name__ != "ConfigProto":
        raise TypeError(f"config must be a tf.ConfigProto, not {type(config).__name__}.")
    if device_policy not in (None, *range(context.DEVICE_PLACEMENT_SILENT_FOR_INT32 + 1)):
        raise ValueError(f"device_policy must be None or a DEVICE_PLACEMENT constant, not {device_policy!r}.")
    context.set_execution_mode(execution_mode)
    if not modes.eager_execution and defaults.get_global_graph().version:
        raise ValueError("tf.enable_eager_execution must be called at program startup, before any op is created.")
    modes.eager_execution = True
    defaults.set_fallback_graph(context.eager_graph)


def disable_eager_execution() -> None:
    """Add ops to the default graph, from now on."""
    modes.eager_execution = False
    defaults.set_fallback_graph(defaults.get_global_graph())


def _set_v2_modes(enabled: bool) -> None:
    modes.tf2 = modes.resource_variables = modes.integer_dimensions = enabled
    modes.tensor_equality = modes.control_flow_v2 = enabled


def enable_v2_behavior() -> None:
    """Use TF 2's defaults: eager mode, resource variables, integer dimensions and elementwise `==`."""
    enable_eager_execution()
    _set_v2_modes(True)


def disable_v2_behavior() -> None:
    """Use TF 1's defaults."""
    disable_eager_execution()
    _set_v2_modes(False)


def is_v2_behavior_enabled() -> bool:
    """Return whether `enable_v2_behavior` is in effect."""
    return modes.tf2


def enable_v2_tensorshape() -> None:
    """Make indexing and iterating a TensorShape give ints and None."""
    modes.integer_dimensions = True


def disable_v2_tensorshape() -> None:
    """Make indexing and iterating a TensorShape give Dimensions."""
    modes.integer_dimensions = False


def enable_tensor_equality() -> None:
    """Make `==` compare the elements of eager tensors."""
    modes.tensor_equality = True


def disable_tensor_equality() -> None:
    """Make `==` compare tensors by identity."""
    modes.tensor_equality = False


def enable_control_flow_v2() -> None:
    """Make `control_flow_v2_enabled` true. Both versions of TF's control flow compute the same values."""
    modes.control_flow_v2 = True


def disable_control_flow_v2() -> None:
    """Make `control_flow_v2_enabled` false."""
    modes.control_flow_v2 = False


def control_flow_v2_enabled() -> bool:
    """Return whether `enable_control_flow_v2` is in effect."""
    return modes.control_flow_v2


def enable_resource_variables() -> None:
    """Make resource variables the default."""
    modes.resource_variables = True


def disable_resource_variables() -> None:
    """Make reference variables the default."""
    modes.resource_variables = False


def resource_variables_enabled() -> bool:
    """Return whether resource variables are the default."""
    return modes.resource_variables
