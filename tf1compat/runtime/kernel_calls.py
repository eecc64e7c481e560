"""The calling convention of kernels, which the interpreter and the tracer share."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from tf1compat.graph.attribute_binding import bind_attributes
from tf1compat.graph.nodes import Operation
from tf1compat.kernels.backend import Array
from tf1compat.kernels.invocation import bind_kernel, cast_result
from tf1compat.runtime.ir.instructions import Instruction, KernelInstruction, UpdateVariable
from tf1compat.runtime.ir.program import Values
from tf1compat.runtime.state import make_uninitialized_error


class ShapeObserver(Protocol):
    def observe_shapes(self, instruction: Instruction, arguments: Sequence[Array], values: Values) -> None:
        """Record the shapes that `instruction` is about to run on. If they are new, apply its shape rule to them."""


def mark_absent(instruction: Instruction, values: Values) -> None:
    for output in instruction.outputs:
        values[output] = None


def count_flops(instruction: KernelInstruction, arguments: Sequence[Array]) -> int:
    """Return the floating-point operations of an expensive kernel, and 0 for any other."""
    flops = instruction.kernel.flops
    return bind_attributes(flops, instruction.op.attrs)(*(argument.shape for argument in arguments)) if flops else 0


class BoundKernel:
    """An instruction's kernel with its attributes filled in, and the conversions on either side of a call."""

    __slots__ = ("_dtypes", "_instruction", "_optional_inputs", "function")

    def __init__(self, instruction: KernelInstruction) -> None:
        self._instruction, self._optional_inputs = instruction, instruction.kernel.optional_inputs
        self.function = bind_kernel(instruction.op)
        is_update = isinstance(instruction, UpdateVariable)
        self._dtypes = [
            tensor.dtype.numpy if tensor.dtype.is_numpy_compatible else None
            for tensor in instruction.op.outputs
            if not (is_update and tensor.dtype._is_ref_dtype)
        ]

    def gather_arguments(self, values: Values) -> list[Array] | None:
        """Return the inputs. If a required one is absent, mark the outputs as absent and return None."""
        arguments = [values[value] for value in self._instruction.inputs]
        for index, argument in enumerate(arguments):
            if argument is None and index not in self._optional_inputs:
                mark_absent(self._instruction, values)
                return None
        return arguments

    def store_results(self, values: Values, result: Array) -> None:
        outputs = self._instruction.outputs
        if type(result) is np.ndarray and outputs and result.dtype is self._dtypes[0]:
            values[outputs[0]] = result
        elif isinstance(result, list | tuple):
            for output, item, dtype in zip(outputs, result, self._dtypes, strict=True):
                values[output] = cast_result(item, dtype)
        elif outputs:
            values[outputs[0]] = cast_result(result, self._dtypes[0])


class BoundUpdate(BoundKernel):
    """A BoundKernel that also takes its variables, and returns their new values before its outputs."""

    __slots__ = ("_update", "_variable_indices")

    def __init__(self, update: UpdateVariable) -> None:
        super().__init__(update)
        self._update = update
        self._variable_indices = (0,) if update.has_private_state else update.kernel.mutated_inputs

    def apply_update(
        self,
        call: Callable[[list[Array]], Array],
        values: Values,
        read_variable: Callable[[Operation], Array],
        observer: ShapeObserver | None,
    ) -> dict[Operation, Array]:
        """Store the outputs of `call(arguments)`, and return the new value of each variable."""
        update = self._update
        if (arguments := self.gather_arguments(values)) is None:
            return {}
        old_values = list(map(read_variable, update.variables))
        for index, variable, old in zip(self._variable_indices, update.variables, old_values):
            if old is None and not update.kernel.allows_uninitialized:
                raise make_uninitialized_error(variable)
            arguments.insert(index, old)
        if observer:
            observer.observe_shapes(update, arguments[update.has_private_state :], values)
        result = call(arguments)
        results = result if isinstance(result, list | tuple) else [result]
        self.store_results(values, results[len(old_values) : len(old_values) + len(update.outputs)])
        return {
            variable: new if old is None else cast_result(new, old.dtype)
            for variable, old, new in zip(update.variables, old_values, results)
        }
