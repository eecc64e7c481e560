"""Resource variables."""

from tf1compat.ops.variables.variables import ResourceVariable

BaseResourceVariable = ResourceVariable


def is_resource_variable(var: object) -> bool:
    """Return whether `var` is a resource variable, or a wrapper that asks to be treated as one."""
    return isinstance(var, ResourceVariable) or hasattr(var, "_should_act_as_resource_variable")
