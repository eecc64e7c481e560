"""Counts of parameters and floating-point operations."""

from typing import Any

from tf1compat.graph.graphs import Graph
from tf1compat.profiler.counting import GraphNodeProto, profile
from tf1compat.profiler.options import ProfileOptionBuilder

TRAINABLE_VARS_PARAMS_STAT_OPTIONS = ProfileOptionBuilder.trainable_variables_parameter()
FLOAT_OPS_OPTIONS = ProfileOptionBuilder.float_operation()


def print_model_analysis(
    graph: Graph,
    run_meta: object = None,
    op_log: object = None,
    tfprof_cmd: str = "scope",
    tfprof_options: dict[str, Any] | None = None,
) -> GraphNodeProto:
    """Do what `tf.profiler.profile` does."""
    return profile(graph, run_meta, op_log, tfprof_cmd, tfprof_options)
