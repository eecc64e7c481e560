"""Lets one variable's initial value use another variable, even when both are initialised in the same run."""

from tf1compat.graph.defaults import GraphKeys
from tf1compat.graph.nodes import Operation, Tensor

_VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
_LEFT_ALONE = ("IsVariableInitialized", "VarIsInitializedOp", "ReadVariableOp")


def _initialized_value(op: Operation) -> Operation:
    for key in (GraphKeys.GLOBAL_VARIABLES, GraphKeys.LOCAL_VARIABLES):
        for variable in op.graph.get_collection_ref(key):
            if variable.name == f"{op.name}:0":
                return variable.initialized_value().op
    return op


def guard_against_uninitialised(scope: str, value: Tensor) -> Tensor:
    """Return `value`, rebuilt on the `initialized_value()` of each reference variable that it reads."""
    rebuilt: dict[Operation, Operation] = {}
    opened: set[Operation] = set()
    stack = [value.op]
    while stack:
        op = stack.pop()
        if op in rebuilt:
            continue
        if op.type == "NextIteration":
            return value  # TF leaves a value that comes from a loop as it is.
        if op.type in _LEFT_ALONE or op.type in _VARIABLES:
            rebuilt[op] = _initialized_value(op) if op.type in _VARIABLES else op
        elif op not in opened:
            opened.add(op)
            stack += [op, *(tensor.op for tensor in reversed(op.inputs))]
        elif all(rebuilt[tensor.op] is tensor.op for tensor in op.inputs):
            rebuilt[op] = op
        else:
            inputs = [rebuilt[tensor.op].outputs[tensor.value_index] for tensor in op.inputs]
            name = f"{op.name}_{scope}".replace(":", "_")
            op_type = "Switch" if op.type == "RefSwitch" else op.type
            types = [tensor.dtype.base_dtype for tensor in op.outputs]
            rebuilt[op] = op.graph.create_op(op_type, inputs, types, name=name, attrs=op.attrs)
    return rebuilt[value.op].outputs[value.value_index]
