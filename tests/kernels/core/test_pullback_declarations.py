"""A pullback's parameter starts with an underscore exactly if the pullback does not read that input."""

import dis
import inspect

import tf1compat.kernels  # noqa: F401
from tf1compat.graph.registry import all_kernels


def find_misdeclared_parameters(rule):
    code = rule.__code__
    referenced = set(code.co_cellvars)
    for instruction in dis.get_instructions(code):
        if "FAST" in instruction.opname:
            referenced.update(instruction.argval if isinstance(instruction.argval, tuple) else [instruction.argval])
    parameters = list(inspect.signature(rule).parameters.values())[2:]
    names = [parameter.name for parameter in parameters if parameter.kind <= parameter.VAR_POSITIONAL]
    return [name for name in names if name.startswith("_") == (name in referenced)]


def test_unused_inputs_and_no_others_start_with_an_underscore():
    misdeclared = {
        (op_type, name)
        for op_type, kernel in all_kernels().items()
        for rule in (kernel.pullback if isinstance(kernel.pullback, tuple) else [kernel.pullback])
        if rule is not None
        for name in find_misdeclared_parameters(rule)
    }
    assert not misdeclared
