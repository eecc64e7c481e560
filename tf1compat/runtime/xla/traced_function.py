"""A Program as a pure function of flat arrays, for one input signature."""

import contextlib
import functools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from tf1compat.graph.nodes import Operation
from tf1compat.kernels.backend import Array, jax, jnp
from tf1compat.kernels.core.tensor_lists import ARRAY, Structure, TensorList, flatten, unflatten
from tf1compat.kernels.floating_point import kernel_floating_point
from tf1compat.runtime import policy
from tf1compat.runtime.ir.instructions import ValueId
from tf1compat.runtime.ir.program import Program, Values, find_free_values
from tf1compat.runtime.xla.control_flow import ProgramTracer
from tf1compat.runtime.xla.tracer import Effect, TraceSettings, logical_and


class ResultLayout(NamedTuple):
    """How the results of a TracedFunction are arranged."""

    written_indices: list[int]  # the leading results, as indices into `TracedFunction.writes`
    reshapes_variables: bool
    effects_offset: int  # where the outputs' arrays end
    has_effects: bool
    has_only_arrays: bool  # each output is one array


class TraceResult(NamedTuple):
    layout: ResultLayout
    output_structures: list[Structure]
    effects: list[Effect]


@contextlib.contextmanager
def tracing_mode() -> Iterator[None]:
    """Set what tracing needs, whatever JAX settings the user has."""
    with jax.enable_x64(True), jax.disable_jit(False), kernel_floating_point():
        yield


class TracedFunction:
    """The arguments are the written variables, the other variables, the inputs' arrays and the large constants.

    The results are the written variables, the outputs' arrays, and the flags and arguments of the effects.
    """

    def __init__(
        self,
        program: Program,
        concrete_values: Collection[ValueId],
        input_structures: Sequence[Structure],
        input_arrays: Sequence[Array],
        variables: Mapping[Operation, Array],
        settings: TraceSettings,
    ) -> None:
        self.program, self.input_structures = program, input_structures
        self._concrete_values, self._settings = concrete_values, settings
        self.writes = list(dict.fromkeys(variable for item in program.instructions for variable in item.traits.writes))
        donated = dict.fromkeys(variable for variable in self.writes if variables[variable] is not None)
        self.donated_count = len(donated)
        self.variables = [*donated, *(v for v, array in variables.items() if v not in donated and array is not None)]
        table = program.table.constants
        constants = {value: table[value] for value in find_free_values(program.instructions) if value in table}
        self.constant_arguments = {
            value: array
            for value, array in constants.items()
            if not (policy.should_embed_constant(array.size) or value in concrete_values or array.dtype.hasobject)
            and any(array.strides)
        }
        self.embedded_constants = {v: array for v, array in constants.items() if v not in self.constant_arguments}
        arrays = [
            *(variables[variable] for variable in self.variables),
            *input_arrays,
            *self.constant_arguments.values(),
        ]
        self.arguments = [jax.ShapeDtypeStruct(array.shape, array.dtype) for array in arrays]
        self._result: TraceResult | None = None

    def trace(self, *arguments: Array) -> tuple[Array, ...]:
        """The function that JAX traces."""
        remaining = iter(arguments)
        initial = {variable: next(remaining) for variable in self.variables}
        values: Values = [None] * len(self.program.table.tensors)
        for value, structure in zip(self.program.inputs, self.input_structures):
            values[value] = unflatten(structure, remaining)
        for value, array in [*self.embedded_constants.items(), *zip(self.constant_arguments, remaining)]:
            values[value] = array
        tracer = ProgramTracer(values, dict(initial), self._concrete_values, self._settings)
        tracer.execute(self.program.instructions)
        written = {i: variable for i, variable in enumerate(self.writes) if variable in tracer.variables}
        results = [tracer.variables[variable] for variable in written.values()]
        reshapes = any(v not in initial or initial[v].shape != new.shape for v, new in zip(written.values(), results))
        outputs = (values[value] for value in self.program.outputs)
        structures = [flatten(v.flushed() if isinstance(v, TensorList) else v, results) for v in outputs]
        has_only_arrays = all(structure is ARRAY for structure in structures)
        layout = ResultLayout(list(written), reshapes, len(results), bool(tracer.effects), has_only_arrays)
        if flags := [effect.is_skipped for effect in tracer.effects]:
            results.append(jnp.stack([functools.reduce(logical_and, flags), *flags]))  # The first says to skip all.
        self._result = TraceResult(layout, structures, tracer.flatten_effects(results))
        return tuple(results)

    def get_trace_result(self) -> TraceResult:
        """Return what the trace has found. For an executable from the disk cache, the first call traces."""
        if self._result is None:
            with tracing_mode():
                jax.eval_shape(self.trace, *self.arguments)
        assert self._result is not None
        return self._result
