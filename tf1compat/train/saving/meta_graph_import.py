"""Reading meta graphs."""

import os
from collections.abc import Callable
from typing import Any

from tf1compat.formats import messages
from tf1compat.formats.files import to_local_path
from tf1compat.formats.message_file import read_message
from tf1compat.graph.defaults import GraphKeys, get_default_graph
from tf1compat.graph.graphs import Graph
from tf1compat.ops.serialization.graph_import import import_graph_def
from tf1compat.ops.serialization.node_names import strip_name_scope
from tf1compat.train.saving.meta_graph_export import export_scoped_meta_graph
from tf1compat.train.saving.saver import Saver
from tf1compat.train.saving.stored_collections import import_collections


def read_meta_graph_file(filename: Any) -> Any:
    """Return the MetaGraphDef in a binary or text file."""
    if not os.path.isfile(to_local_path(filename)):
        raise OSError(f"File {os.fsdecode(filename)} does not exist.")
    return read_message(filename, messages.MetaGraphDef)


def _as_meta_graph(source: Any) -> Any:
    return source if isinstance(source, messages.MetaGraphDef) else read_meta_graph_file(source)


def import_scoped_meta_graph_with_return_elements(
    meta_graph_or_file: Any,
    clear_devices: bool = False,
    graph: Graph | None = None,
    import_scope: str | None = None,
    input_map: Any = None,
    unbound_inputs_col_name: str | None = "unbound_inputs",
    restore_collections_predicate: Callable[[str], bool] = lambda key: True,
    return_elements: Any = None,
) -> tuple[dict[str, Any], Any]:
    """Import a meta graph's nodes and collections; return its variables by name, and the elements asked for."""
    meta_graph, graph = _as_meta_graph(meta_graph_or_file), graph or get_default_graph()
    if unbound_inputs_col_name and unbound_inputs_col_name in meta_graph.collection_def:
        unbound = {name.decode() for name in meta_graph.collection_def[unbound_inputs_col_name].bytes_list.value}
        if missing := sorted(unbound - set(input_map or ())):
            raise ValueError(f"This meta graph has unbound inputs, which input_map must provide: {missing}")
    graph_def = meta_graph.graph_def
    if clear_devices:
        graph_def = messages.GraphDef()
        graph_def.CopyFrom(meta_graph.graph_def)
        for node in graph_def.node:
            node.device = ""

    def wanted(key: str) -> bool:
        return key != unbound_inputs_col_name and restore_collections_predicate(key)

    with graph.as_default():
        scope = graph.unique_name(import_scope or "", mark_as_used=False)
        elements = import_graph_def(graph_def, input_map, return_elements, name=import_scope or scope)
        import_collections(meta_graph, graph, scope, wanted)
    variables = graph.get_collection(GraphKeys.GLOBAL_VARIABLES)
    return {strip_name_scope(v.name, scope): v for v in variables if v.name.startswith(scope)}, elements


def import_scoped_meta_graph(*args: Any, **kwargs: Any) -> dict[str, Any]:
    """Import a meta graph's nodes and collections, and return its variables by name."""
    return import_scoped_meta_graph_with_return_elements(*args, **kwargs)[0]


def import_meta_graph(
    meta_graph_or_file: Any, clear_devices: bool = False, import_scope: str | None = None, **kwargs: Any
) -> Saver | None:
    """Import a meta graph's nodes and collections; return its Saver, or None if it has no variables."""
    meta_graph, graph = _as_meta_graph(meta_graph_or_file), kwargs.get("graph") or get_default_graph()
    scope = graph.unique_name(import_scope or "", mark_as_used=False)
    variables = import_scoped_meta_graph(meta_graph, clear_devices, import_scope=import_scope, **kwargs)
    if meta_graph.HasField("saver_def"):
        return Saver(saver_def=meta_graph.saver_def, name=scope)
    with graph.as_default():
        return Saver() if variables else None


def copy_scoped_meta_graph(
    from_scope: str, to_scope: str, from_graph: Graph | None = None, to_graph: Graph | None = None
) -> dict[str, Any]:
    """Copy the nodes of one scope into another, and return the new variables by name."""
    if from_scope == to_scope and (from_graph or get_default_graph()) is (to_graph or get_default_graph()):
        raise ValueError("Within one graph, from_scope and to_scope must differ")
    meta_graph, _ = export_scoped_meta_graph(export_scope=from_scope, graph=from_graph)
    return import_scoped_meta_graph(meta_graph, graph=to_graph, import_scope=to_scope)
