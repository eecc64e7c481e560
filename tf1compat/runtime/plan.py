"""A plan: the Program and executors for one fetch set with one set of fed tensors. The pass lists are here."""

import contextlib
import gc
from collections.abc import Collection, Iterable, Iterator, Sequence

from tf1compat.graph import errors
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.kernels.backend import Array
from tf1compat.runtime.devices import Devices
from tf1compat.runtime.execution.program import ExecutionContext
from tf1compat.runtime.ir.editor import Pass
from tf1compat.runtime.ir.program import Program, Values
from tf1compat.runtime.passes.barriers import insert_barriers
from tf1compat.runtime.passes.lowering import lower_graph
from tf1compat.runtime.passes.partitioning import partition_program
from tf1compat.runtime.passes.placement import assign_devices, check_node_devices
from tf1compat.runtime.passes.rerolling import reroll_loops
from tf1compat.runtime.passes.rewrites.discarded_flows import preserve_discarded_writes
from tf1compat.runtime.passes.rewrites.log_softmax import fuse_log_softmax
from tf1compat.runtime.passes.rewrites.moments import shift_means
from tf1compat.runtime.passes.rewrites.monotonic import bypass_monotonic_functions
from tf1compat.runtime.passes.rewrites.weight_gradients import hoist_weight_gradients, merge_weight_gradients
from tf1compat.runtime.passes.rewrites.weight_transposes import hoist_weight_transposes, transpose_shared_weights
from tf1compat.runtime.passes.scheduling import is_blocking
from tf1compat.runtime.policy import RegionKind
from tf1compat.runtime.state import RunContext
from tf1compat.runtime.statistics import Statistics

# Once per plan: schedule, lower, these rewrites, split_shared_updates (in a cluster), place, partition.
REWRITE_PASSES: tuple[Pass, ...] = (
    preserve_discarded_writes,
    fuse_log_softmax,
    bypass_monotonic_functions,
    shift_means,
    merge_weight_gradients,
    hoist_weight_gradients,
    transpose_shared_weights,
    hoist_weight_transposes,
)
# Once per region, before it is traced.
EXECUTABLE_PASSES: tuple[Pass, ...] = (reroll_loops, insert_barriers)


class Plan:
    """Runs a lowered Program whose inputs are its first values."""

    def __init__(
        self,
        program: Program,
        devices: Devices,
        statistics: Statistics,
        kind: RegionKind = RegionKind.TOP_LEVEL,
        session_passes: Iterable[Pass] = (),
        blocking_ops: Collection[Operation] = (),
    ) -> None:
        for apply in (*REWRITE_PASSES, *session_passes):
            program = apply(program)
        self.program, self.statistics = assign_devices(program, devices), statistics
        context = ExecutionContext(self.program, devices, statistics, EXECUTABLE_PASSES)
        self.partitions = partition_program(self.program, context.requirements, kind)
        self.executor = context.create_executor(self.partitions)
        self._blocking_ops = blocking_ops
        self._initial_values = self.program.table.create_values(start=len(program.inputs))

    def run(self, inputs: Values, run: RunContext) -> list[Array]:
        """Return the outputs. They may share memory with inputs, constants and variables."""
        values, run.blocking_ops = inputs + self._initial_values, self._blocking_ops
        try:
            for stage in self.executor.stages:
                stage.run(values, run)
        except RuntimeError as error:  # JAX's class, which may not be imported yet
            if type(error).__name__ != "JaxRuntimeError" or "RESOURCE_EXHAUSTED" not in str(error):
                raise
            raise errors.ResourceExhaustedError(None, None, f"Cannot run {self.statistics.label}: {error}") from None
        for output in self.program.outputs:
            if values[output] is None:
                tensor = self.program.table.tensors[output]
                message = f"'{tensor.name}' has no value in this run: its branch was not taken."
                raise errors.InvalidArgumentError(None, tensor.op, message)
        return [values[output] for output in self.program.outputs]


@contextlib.contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Planning creates many objects and no garbage, so the collector's passes over them would be superlinear."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def create_plan(
    fetches: Sequence[Tensor],
    targets: Sequence[Operation],
    fed: Sequence[Tensor],
    devices: Devices,
    kind: RegionKind = RegionKind.TOP_LEVEL,
    session_passes: Iterable[Pass] = (),
) -> Plan:
    """Return the plan that computes `fetches` and runs `targets` from the values of `fed`."""
    elements: list[Operation | Tensor] = [*targets, *fetches]
    graph = elements[0].graph if elements else None
    if graph:
        graph.planned_up_to = graph.version
    label = ", ".join(element.name for element in elements[:3]) + ", ..." * bool(elements[3:])
    with _pause_garbage_collection():
        program, nodes = lower_graph(fetches, targets, fed)
        check_node_devices(nodes, devices)
        return Plan(program, devices, Statistics(label, graph), kind, session_passes, list(filter(is_blocking, nodes)))
