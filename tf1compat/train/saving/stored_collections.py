"""A graph's collections to and from the CollectionDef messages of a meta graph."""

import logging
import numbers
import os
from collections.abc import Callable
from typing import Any, NamedTuple

from tf1compat.formats import messages
from tf1compat.graph.defaults import GraphKeys
from tf1compat.graph.graphs import Graph
from tf1compat.ops.serialization.node_names import prepend_name_scope, strip_name_scope
from tf1compat.ops.variables.variables import Variable
from tf1compat.train.feeding.runners import QueueRunner

_log = logging.getLogger("tensorflow")
# The planner finds branches and loops from their nodes.
_LEFT_OUT = (GraphKeys.COND_CONTEXT, GraphKeys.WHILE_CONTEXT)


class _Codec(NamedTuple):
    message_class: Any
    to_proto: Callable[..., Any]
    from_proto: Callable[..., Any]


def _by_methods(message_class: Any, from_proto: Callable[..., Any]) -> _Codec:
    return _Codec(
        message_class,
        lambda item, export_scope: item.to_proto(export_scope=export_scope),
        lambda proto, import_scope: from_proto(proto, import_scope=import_scope),
    )


def _saver_from_proto(proto: Any, import_scope: str | None) -> Any:
    from tf1compat.train.saving.saver import Saver  # It imports this module.

    return Saver.from_proto(proto, import_scope=import_scope)


_VARIABLE_KEYS = [*GraphKeys._VARIABLE_COLLECTIONS, GraphKeys.GLOBAL_STEP]
_CODECS = {
    **dict.fromkeys(_VARIABLE_KEYS, _by_methods(messages.VariableDef, Variable.from_proto)),
    GraphKeys.QUEUE_RUNNERS: _by_methods(messages.QueueRunnerDef, QueueRunner.from_proto),
    GraphKeys.SAVERS: _by_methods(messages.SaverDef, _saver_from_proto),
}


def register_proto_function(
    collection_name: str, proto_type: Any = None, to_proto: Any = None, from_proto: Any = None
) -> None:
    """Say how the items of a collection turn into messages of `proto_type` and back."""
    if not (callable(to_proto) and callable(from_proto)):
        raise TypeError("to_proto and from_proto must be callable")
    _CODECS[collection_name] = _Codec(proto_type, to_proto, from_proto)


def pack_any(message: Any) -> Any:
    """Return a message wrapped in an Any."""
    packed = messages.CollectionDef().any_list.value.add()
    packed.Pack(message)
    return packed


def _encode(key: str, items: list[Any], scope: str | None, kept: Callable[[str], bool]) -> dict[str, list[Any]]:
    first = items[0]
    if key in _CODECS and not hasattr(first, "value_index"):
        protos = [_CODECS[key].to_proto(item, export_scope=scope) for item in items]
        return {"bytes_list": [proto.SerializeToString() for proto in protos if proto is not None]}
    if isinstance(first, str | bytes):
        return {"bytes_list": [item.encode() if isinstance(item, str) else item for item in items]}
    if isinstance(first, numbers.Real):
        return {"int64_list" if isinstance(first, numbers.Integral) else "float_list": items}
    if hasattr(first, "type_url"):
        return {"any_list": [{"type_url": item.type_url, "value": item.value} for item in items]}
    elements = [item for item in items if kept(item.name)]
    for item in elements:
        item.graph.as_graph_element(item.name)
    return {"node_list": [strip_name_scope(item.name, scope) for item in elements]}


def export_collection(meta_graph: Any, graph: Graph, key: Any, scope: str | None, kept: Callable[[str], bool]) -> None:
    """Add a collection to a MetaGraphDef. `kept` tells which nodes, by their full names, are exported."""
    items = graph.get_collection(key)
    if not isinstance(key, str) or key in _LEFT_OUT or not items:
        return
    try:
        ((kind, values),) = _encode(key, items, scope, kept).items()
        meta_graph.collection_def[key].CopyFrom(messages.CollectionDef(**{kind: {"value": values}}))
    except Exception as error:  # A collection may hold anything, and a save must not fail for that.
        meta_graph.collection_def.pop(key, None)
        _log.warning("The collection '%s' is left out of the meta graph, which can't hold its items: %s", key, error)


def import_collections(meta_graph: Any, graph: Graph, scope: str, wanted: Callable[[str], bool]) -> None:
    """Add a MetaGraphDef's collections to the graph into which its nodes were imported under `scope`."""
    made: dict[tuple[_Codec, bytes], Any] = {}  # a variable is one object, however many collections list it

    def decode(codec: _Codec, serialized: bytes) -> Any:
        if (codec, serialized) not in made:
            made[codec, serialized] = codec.from_proto(codec.message_class.FromString(serialized), import_scope=scope)
        return made[codec, serialized]

    for key, collection in sorted(meta_graph.collection_def.items()):
        kind = collection.WhichOneof("kind")
        if kind is None or key in _LEFT_OUT or not wanted(key):
            continue
        items = list(getattr(collection, kind).value)
        if kind == "node_list":
            items = [graph.as_graph_element(prepend_name_scope(name, scope)) for name in items]
        elif kind == "bytes_list" and key in _CODECS:
            items = [decode(_CODECS[key], serialized) for serialized in items]
            if key == GraphKeys.TRAINABLE_VARIABLES:  # VariableDef didn't say so before TF 1.9
                for variable in items:
                    variable._trainable = True
        elif kind == "bytes_list" and scope:  # TF takes such text for names
            items = [prepend_name_scope(os.fsdecode(item), scope) for item in items]
        graph.get_collection_ref(key).extend(items)
