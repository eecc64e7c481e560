"""Adds the control dependencies that make a function's effects run in program order."""

import collections
import dataclasses
from collections.abc import Collection, Sequence

from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Operation
from tf1compat.ops.control_flow.contexts import BranchContext, Context, LoopContext


@dataclasses.dataclass
class _Frontier:
    """The latest effect in one branch or loop body, and the reads that have followed it."""

    effects: list[Operation] = dataclasses.field(default_factory=list)
    reads: list[Operation] = dataclasses.field(default_factory=list)


class _EffectOrder:
    def __init__(self, outermost: Context | None) -> None:
        self._outermost = outermost
        self.frontiers: dict[Context | None, _Frontier] = collections.defaultdict(_Frontier)

    def _get_predecessors(self, context: Context | None, include_reads: bool) -> list[Operation]:
        """Return what a new node in `context` waits for. A loop as a whole waits for what precedes it."""
        frontier = self.frontiers.get(context, _Frontier())
        predecessors = frontier.effects + (frontier.reads if include_reads else [])
        if not frontier.effects and isinstance(context, BranchContext) and context is not self._outermost:
            predecessors += self._get_predecessors(context.outer, include_reads)
        return predecessors

    def _close_contexts(self, op: Operation, contexts: Sequence[Context | None]) -> list[Operation]:
        """Make the Merge or Exit `op` stand for the ordered nodes of `contexts`, and return those nodes."""
        inner = [node for context in contexts for node in self._pop_frontier(context)]
        if inner:
            inner += self._get_predecessors(op.context, include_reads=True)
            self.frontiers[op.context] = _Frontier([op])
        return inner

    def _pop_frontier(self, context: Context | None) -> list[Operation]:
        frontier = self.frontiers.pop(context, _Frontier())
        return frontier.effects + frontier.reads

    def add_node(self, op: Operation) -> None:
        """Order `op` after the nodes that were added before it."""
        kernel = op.kernel
        if kernel is None or kernel.uses_tensor_lists:
            return
        if op.predicate is not None:
            branches = [c for c in self.frontiers if isinstance(c, BranchContext) and c.predicate is op.predicate]
            op._add_control_inputs(self._close_contexts(op, branches))
        elif op.type in ("LoopCond", "NextIteration"):
            op._add_control_inputs(self._get_predecessors(op.context, include_reads=True))
        elif op.type == "Exit" and isinstance(loop := op.inputs[0].op.context, LoopContext):
            outer_nodes = self._get_predecessors(op.context, include_reads=True)
            if self._close_contexts(op, [loop]):
                loop.variables[0].enter.op._add_control_inputs(outer_nodes)
        elif kernel.mutated_inputs or kernel.stateful or kernel.has_deferred_effects:
            op._add_control_inputs(self._get_predecessors(op.context, include_reads=True))
            self.frontiers[op.context] = _Frontier([op])
        elif _reads_resource(op):
            op._add_control_inputs(self._get_predecessors(op.context, include_reads=False))
            self.frontiers[op.context].reads.append(op)


def _reads_resource(op: Operation) -> bool:
    takes_handle = any(tensor.dtype is dtypes.resource for tensor in op.inputs)
    return takes_handle and not any(tensor.dtype is dtypes.resource for tensor in op.outputs)


def order_effects(
    nodes: Sequence[Operation], context: Context | None = None, excluded: Collection[Operation] = ()
) -> list[Operation]:
    """Chain the effects and variable reads among `nodes`, built in `context`, and return the last effects."""
    order = _EffectOrder(context)
    for op in nodes:
        if op not in excluded:
            order.add_node(op)
    return order.frontiers[context].effects
