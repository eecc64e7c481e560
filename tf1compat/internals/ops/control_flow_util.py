"""Queries about the control flow context of a node."""

from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation
from tf1compat.ops.control_flow.contexts import Context

ENABLE_CONTROL_FLOW_V2 = False


def GraphOrParentsInXlaContext(graph: Graph) -> bool:
    """Return False: no graph is built for TF's XLA bridge."""
    return False


def GetContainingXLAContext(ctxt: Context | None) -> None:
    """Return None: no graph is built for TF's XLA bridge."""


def GetContainingWhileContext(ctxt: Context | None) -> Context | None:
    """Return the innermost loop that contains `ctxt`, or None."""
    return ctxt and ctxt.loop


def IsInWhileLoop(op: Operation) -> bool:
    """Return whether `op` was built inside a loop."""
    return GetContainingWhileContext(op.context) is not None
