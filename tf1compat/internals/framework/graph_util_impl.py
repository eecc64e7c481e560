"""Reachability in a GraphDef."""

from collections.abc import Iterable, Mapping
from typing import Any

from tf1compat.ops.serialization.node_names import colocation_names, producer_name

_node_name = producer_name


def _extract_graph_summary(graph_def: Any) -> tuple[dict[str, list[str]], dict[str, Any], dict[str, int]]:
    """Return the input names, the NodeDef and the index of each node, by name."""
    nodes = {node.name: node for node in graph_def.node}
    inputs = {name: [*map(producer_name, node.input), *colocation_names(node)] for name, node in nodes.items()}
    return inputs, nodes, {name: index for index, name in enumerate(nodes)}


def _bfs_for_reachable_nodes(target_nodes: Iterable[str], name_to_input_name: Mapping[str, list[str]]) -> set[str]:
    """Return the names of `target_nodes` and of every node that they depend on."""
    worklist, reachable = list(target_nodes), set()
    for name in worklist:
        if name not in reachable:
            reachable.add(name)
            worklist += name_to_input_name.get(name, ())
    return reachable
