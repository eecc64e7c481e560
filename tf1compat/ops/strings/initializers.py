"""Fills a graph's lookup tables."""

from tf1compat import ops
from tf1compat.graph.defaults import GraphKeys, get_collection
from tf1compat.graph.nodes import Operation


def tables_initializer(name: str = "init_all_tables") -> Operation:
    """Return a node that fills every table of the default graph."""
    return ops.group(*get_collection(GraphKeys.TABLE_INITIALIZERS), name=name)
