"""Writing graphs and meta graphs."""

import os
from typing import Any

from tf1compat.formats import files, messages
from tf1compat.formats.attr_values import attribute_to_proto
from tf1compat.formats.message_file import write_message
from tf1compat.graph.defaults import GraphKeys, get_default_graph
from tf1compat.graph.graphs import Graph
from tf1compat.graph.signatures import get_op_signature
from tf1compat.ops.serialization.graph_export import graph_to_proto, op_def_proto
from tf1compat.ops.serialization.node_names import colocation_names, producer_name, strip_name_scope
from tf1compat.train.saving.stored_collections import export_collection

UNBOUND_PREFIX = "$unbound_inputs_"


def write_graph(graph_or_graph_def: Any, logdir: Any, name: Any, as_text: bool = True) -> str:
    """Write a Graph or GraphDef into a directory, and return the file's path."""
    graph_def = graph_or_graph_def.as_graph_def() if isinstance(graph_or_graph_def, Graph) else graph_or_graph_def
    files.make_directories(logdir)
    path = os.path.join(os.fsdecode(logdir), os.fsdecode(name))
    write_message(path, graph_def, as_text)
    return path


def _strip_default_attrs(graph_def: Any) -> None:
    for node in graph_def.node:
        if known := get_op_signature(node.op):
            for name, default in known.defaults.items():
                if name in node.attr and node.attr[name] == attribute_to_proto(default, known.attrs[name].kind):
                    del node.attr[name]


def _complete(meta_graph: Any, meta_info_def: Any, saver_def: Any, strip_default_attrs: bool) -> None:
    info = meta_graph.meta_info_def
    meta_graph.MergeFrom(messages.MetaGraphDef(meta_info_def=meta_info_def, saver_def=saver_def))
    info.tensorflow_version, info.tensorflow_git_version = "1.15.5", "tf1compat"
    if not info.stripped_op_list.op:
        types = sorted(filter(get_op_signature, {node.op for node in meta_graph.graph_def.node}))
        info.stripped_op_list.op.extend(map(op_def_proto, types))
    if strip_default_attrs:
        _strip_default_attrs(meta_graph.graph_def)
        info.stripped_default_attrs = True


def _other_savers_scopes(graph_def: Any, saver_def: Any) -> tuple[str, ...]:
    """Return the name scopes of all Savers but the one given."""
    types = ("SaveV2", "Save", "SaveSlices", "RestoreV2", "Restore", "RestoreSlice")
    scopes = {node.name.rpartition("/")[0] + "/" for node in graph_def.node if node.op in types}
    own = saver_def.restore_op_name.rpartition("/")[0] + "/" if saver_def else None
    savers = {node.name.rpartition("/")[0] + "/" for node in graph_def.node if node.name.endswith("/restore_all")}
    return tuple(scopes & savers - {own})


def _rescope(node: Any, scope: str, unbound: list[str]) -> None:
    """Take `scope` off a node's names, and mark the inputs that lie outside it."""
    inside = scope.rstrip("/") + "/"
    node.name = strip_name_scope(node.name, scope)
    for position, name in enumerate(node.input):
        if producer_name(name).startswith(inside):
            node.input[position] = strip_name_scope(name, scope)
        else:
            node.input[position] = "^" * name.startswith("^") + UNBOUND_PREFIX + name.removeprefix("^")
            unbound.append(node.input[position])
    if anchors := colocation_names(node):
        kept = [name.removeprefix(inside) for name in anchors if name.startswith(inside)]
        node.attr["_class"].list.s[:] = [f"loc:@{name}".encode() for name in kept]
    if node.op in ("Enter", "RefEnter"):
        node.attr["frame_name"].s = node.attr["frame_name"].s.removeprefix(inside.encode())


def export_scoped_meta_graph(
    filename: Any = None,
    graph_def: Any = None,
    graph: Graph | None = None,
    export_scope: str | None = None,
    as_text: bool = False,
    unbound_inputs_col_name: str | None = "unbound_inputs",
    clear_devices: bool = False,
    saver_def: Any = None,
    clear_extraneous_savers: bool = False,
    strip_default_attrs: bool = False,
    save_debug_info: bool = False,
    meta_info_def: Any = None,
    collection_list: Any = None,
) -> tuple[Any, dict[str, Any]]:
    """Return a MetaGraphDef of a graph or one scope of it, and its variables by their names there."""
    if save_debug_info:
        raise NotImplementedError("tf1compat does not write graph debug files: leave save_debug_info unset")
    graph = graph or get_default_graph()
    meta_graph = messages.MetaGraphDef()
    if graph_def is None:
        graph_to_proto(graph, add_shapes=True, into=meta_graph.graph_def)
    else:
        meta_graph.graph_def.CopyFrom(graph_def)
    nodes = meta_graph.graph_def.node
    inside = export_scope.rstrip("/") + "/" if export_scope else ""
    dropped = _other_savers_scopes(meta_graph.graph_def, saver_def) if clear_extraneous_savers else ()

    def kept(name: str) -> bool:
        return name.startswith(inside) and not name.startswith(dropped)

    if inside or dropped:
        nodes.sort(key=lambda node: not kept(node.name))
        del nodes[sum(kept(node.name) for node in nodes) :]
    unbound: list[str] = []
    for node in nodes if export_scope or clear_devices else ():
        if export_scope:
            _rescope(node, export_scope, unbound)
        if clear_devices:
            node.device = ""
    _complete(meta_graph, meta_info_def, saver_def, strip_default_attrs)
    for key in graph.get_all_collection_keys() if collection_list is None else collection_list:
        if not (clear_extraneous_savers and key == GraphKeys.SAVERS):
            export_collection(meta_graph, graph, key, export_scope, kept)
        elif saver_def is not None:
            meta_graph.collection_def[key].bytes_list.value.append(saver_def.SerializeToString())
    if (
        unbound
        and unbound_inputs_col_name
        and unbound_inputs_col_name in (collection_list or [unbound_inputs_col_name])
    ):
        meta_graph.collection_def[unbound_inputs_col_name].bytes_list.value[:] = [name.encode() for name in unbound]
    if filename:
        files.make_directories(os.path.dirname(filename))
        write_message(filename, meta_graph, as_text)
    variables = graph.get_collection(GraphKeys.GLOBAL_VARIABLES)
    return meta_graph, {strip_name_scope(v.name, export_scope): v for v in variables if kept(v.name)}


def export_meta_graph(
    filename: Any = None,
    meta_info_def: Any = None,
    graph_def: Any = None,
    saver_def: Any = None,
    collection_list: Any = None,
    as_text: bool = False,
    graph: Graph | None = None,
    export_scope: str | None = None,
    clear_devices: bool = False,
    clear_extraneous_savers: bool = False,
    strip_default_attrs: bool = False,
    save_debug_info: bool = False,
    **kwargs: Any,
) -> Any:
    """Return a graph with its collections as a MetaGraphDef, and write it if `filename` is given."""
    return export_scoped_meta_graph(
        filename,
        graph_def,
        graph,
        export_scope,
        as_text,
        clear_devices=clear_devices,
        saver_def=saver_def,
        clear_extraneous_savers=clear_extraneous_savers,
        strip_default_attrs=strip_default_attrs,
        save_debug_info=save_debug_info,
        meta_info_def=meta_info_def,
        collection_list=collection_list,
        **kwargs,
    )[0]


def create_meta_graph_def(
    meta_info_def: Any = None, graph_def: Any = None, saver_def: Any = None, collection_list: Any = None, **kwargs: Any
) -> Any:
    """Return a graph with its collections as a MetaGraphDef."""
    return export_meta_graph(None, meta_info_def, graph_def, saver_def, collection_list, **kwargs)
