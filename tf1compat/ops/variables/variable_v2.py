"""TF 2's `tf.Variable`, which has other parameters and always creates a resource variable."""

import inspect
from typing import Any

from tf1compat.ops.variables.variables import Variable, VariableType


class _VariableV2Type(VariableType):
    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        if cls is not VariableV2:
            return super().__call__(*args, **kwargs)
        options: dict[str, Any] = {"use_resource": True, **kwargs}
        return Variable(**dict(zip(_V2_PARAMETERS, args)), **options)

    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Variable) if cls is VariableV2 else super().__instancecheck__(instance)


class VariableV2(Variable, metaclass=_VariableV2Type):
    """TF 2's `tf.Variable`. Calling it makes a resource variable, and every variable is an instance of it."""


_V2_PARAMETERS = [
    name
    for name in inspect.signature(Variable.__init__).parameters
    if name not in ("self", "collections", "expected_shape", "use_resource")
]
