"""`to_jax`: part of a graph as a pure JAX function, for leaving TF 1 behind."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.graph import dtypes, errors, nest
from tf1compat.graph.nodes import Operation
from tf1compat.graph.shapes import compatible
from tf1compat.kernels.backend import Array, jax, jnp
from tf1compat.runtime.execution.profile import Profile
from tf1compat.runtime.ir.analysis import compute_backward_slice
from tf1compat.runtime.ir.program import Program, walk_instructions
from tf1compat.runtime.passes.lowering import lower_graph
from tf1compat.runtime.passes.trace_requirements import TraceRequirements
from tf1compat.runtime.session import Session
from tf1compat.runtime.state import make_uninitialized_error
from tf1compat.runtime.xla.control_flow import ProgramTracer
from tf1compat.runtime.xla.tracer import TraceFailure, TraceSettings


def _has_private_state(op: Operation) -> bool:
    return bool(op.kernel and op.kernel.create_state)


def _check_pure(program: Program) -> None:
    impure = [
        item.op
        for item in walk_instructions(program.instructions)
        if not item.blocks and (item.traits.host_only or not all(map(_has_private_state, item.traits.writes)))
    ]
    if impure:
        listed = ", ".join(f"{op.type} '{op.name}'" for op in impure[:10])
        raise ValueError(f"to_jax needs fetches that write no variable and need no host op, but these need: {listed}")


def _rekey_generator(state: Array, key: Array, index: int) -> Array:
    """Return a random op's generator, with its first word (the key) drawn from a JAX key."""
    high, low = jax.random.bits(jax.random.fold_in(key, index), (2,), np.uint32).astype(np.uint64)
    return jnp.asarray(state).at[0].set(high << 32 | low)


def to_jax(session: Session, fetches: Any, feeds: Any = ()) -> tuple[Callable[..., Any], dict[str, Any]]:
    """Return `function(variables, *values, key=None)`, and the variables that it reads, by name.

    The function computes `fetches` from one value for each tensor in `feeds`. It works under `jax.jit`, `jax.grad`
    and `jax.vmap`. Random ops draw by `key`; without one they give the same sample in every call. It makes no
    checks on values, since a pure function cannot raise.
    """
    graph = session.graph
    outputs = [graph.as_graph_element(fetch, allow_operation=False) for fetch in nest.flatten(fetches)]
    fed = [
        graph.as_graph_element(feed, allow_operation=False)
        for feed in nest.flatten(list(feeds) if isinstance(feeds, dict) else feeds)
    ]
    program, _ = lower_graph(outputs, (), fed, is_differentiable=True)
    _check_pure(program)
    instructions, requirements = program.instructions, TraceRequirements(program.table)
    concrete = compute_backward_slice(
        (v for item in instructions for v in requirements.get_static_values(item)), instructions
    )
    store, stored = session._state.variables, dict[Operation, np.ndarray]()
    with store.lock:
        for variable in (variable for item in instructions for variable in item.traits.reads):
            if (value := store.read(variable)) is None:
                raise make_uninitialized_error(variable)
            stored[variable] = np.array(value)
    generators = {op: value for op, value in stored.items() if _has_private_state(op)}
    nodes = [op for op in stored if op not in generators]
    float64_tensor = next((t for t in program.table.tensors if t.dtype.real_dtype.base_dtype is dtypes.float64), None)

    def convert_argument(value: Any, value_id: int) -> Array:
        tensor = fed[value_id]
        traced = isinstance(value, jax.core.Tracer) or (isinstance(value, jax.Array) and value_id not in concrete)
        array = (jnp if traced else np).asarray(value, tensor.dtype.numpy)
        if not compatible(array.shape, tensor.static_shape):
            raise ValueError(f"Cannot give a value of shape {array.shape} for '{tensor.name}', of shape {tensor.shape}")
        return array

    def function(variables: dict[str, Any], *values: Any, key: Any = None) -> Any:
        if len(values) != len(fed):
            raise TypeError(f"This function takes the variables and then {[tensor.name for tensor in fed]}")
        if float64_tensor and not jax.config.jax_enable_x64:
            raise ValueError(
                f"'{float64_tensor.name}' is float64, so this function needs JAX's 64-bit mode: see jax.enable_x64."
            )
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            # Without that mode JAX holds int64 as int32, as its users expect.
            warnings.filterwarnings("ignore", "Explicitly requested dtype")
            program_values = [convert_argument(value, value_id) for value_id, value in enumerate(values)]
            program_values += program.table.create_values(start=len(fed))
            state = {op: jnp.asarray(variables[op.name], stored[op].dtype) for op in nodes}
            with jax.enable_x64(True):
                for index, (op, generator) in enumerate(generators.items()):
                    state[op] = jnp.asarray(generator) if key is None else _rekey_generator(generator, key, index)
            tracer = ProgramTracer(
                program_values, state, concrete, TraceSettings(requirements, Profile(), is_differentiable=True)
            )
            try:
                tracer.execute(instructions)
            except TraceFailure as failure:
                message = f"This cannot be a JAX function: {failure}"
                raise errors.UnimplementedError(None, failure.instruction.op, message) from failure
        return nest.pack_sequence_as(fetches, [jnp.asarray(program_values[value_id]) for value_id in program.outputs])

    return function, {op.name: stored[op] for op in nodes}
