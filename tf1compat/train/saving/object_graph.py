"""The graph of Python objects under a `tf.train.Checkpoint`, whose edges name its variables."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from tf1compat.formats import messages
from tf1compat.formats.checkpoint import OBJECT_GRAPH_KEY as OBJECT_GRAPH_KEY
from tf1compat.graph.defaults import get_default_graph
from tf1compat.ops.variables.variables import Variable

_VALUE = "VARIABLE_VALUE"
_WEIGHT_LISTS = ("_trainable_weights", "_non_trainable_weights")


class Trackable:
    """An object whose attributes are saved with it."""


class StateAttribute(NamedTuple):
    """State other than a variable, such as a table's. Its owner's `_gather_saveables_for_checkpoint` names it."""

    owner: Any
    name: str

    def make_saveable(self, key: str) -> Any:
        """Return the SaveableObject, or the variable, that is stored under `key`."""
        factory = _gather_state(self.owner)[self.name]
        return factory(name=key) if callable(factory) else factory


type Saved = Variable | StateAttribute


def _gather_state(item: Any) -> dict[str, Any]:
    return item._gather_saveables_for_checkpoint() if hasattr(type(item), "_gather_saveables_for_checkpoint") else {}


def _list_attributes(item: Any) -> dict[str, Saved]:
    if isinstance(item, Variable):
        return {_VALUE: item}
    return {name: StateAttribute(item, name) for name in _gather_state(item)}


def _is_optimizer(item: Any) -> bool:
    return hasattr(type(item), "get_slot_names")


def is_trackable(item: Any) -> bool:
    """Tell whether an object can hold variables: layers, cells, templates and containers of any of these do."""
    holds_weights = hasattr(type(item), "trainable_variables") or bool(_gather_state(item))
    return holds_weights or _is_optimizer(item) or isinstance(item, Trackable | Variable | Mapping | list | tuple)


def _own_name(variable: Variable) -> str:
    return variable.op.name.rpartition("/")[2]


def _edges(item: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(item, Mapping):
        yield from sorted(((k, v) for k, v in item.items() if isinstance(k, str)), key=lambda edge: edge[0])
    elif isinstance(item, list | tuple):
        yield from ((str(index), value) for index, value in enumerate(item))
    elif _is_optimizer(item):
        accumulators = getattr(item, "_non_slot_dict", {}).items()
        yield from ((name, variable) for (name, graph), variable in accumulators if graph is get_default_graph())
    elif hasattr(item, "variable_scope_name"):
        yield from ((v.op.name.removeprefix(item.variable_scope_name or ""), v) for v in item.variables)
    elif not isinstance(item, Variable):
        attributes = dict(vars(item))
        layers = attributes.get("_layers", ())  # of a Sequential or functional Keras model
        weighted = [layer for layer in layers if layer.weights] if getattr(item, "inputs", None) else ()
        yield from ((f"layer_with_weights-{number}", layer) for number, layer in enumerate(weighted))
        yield from ((f"layer-{number}", layer) for number, layer in enumerate(layers))
        yield from ((_own_name(weight), weight) for name in _WEIGHT_LISTS for weight in attributes.pop(name, ()))
        yield from attributes.items()


def _children(item: Any) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, child in _edges(item):
        if is_trackable(child) and not (isinstance(child, Mapping | list | tuple) and not child):
            # Two weights may share a name; neither must go unsaved.
            while found.setdefault(name, child) is not child:
                name += "_"
    return found


def _escape(name: str) -> str:
    return name.replace(".", "..").replace("/", ".S")


def describe_objects(root: Any) -> tuple[Any, dict[str, Saved]]:
    """Return the TrackableObjectGraph of what `root` reaches, and its state by checkpoint key."""
    graph = messages.TrackableObjectGraph()
    objects, numbers, variables = [(root, "")], {id(root): 0}, {}

    def add_node(item: Any, path: str) -> Any:
        node = graph.nodes.add()
        for name, value in _list_attributes(item).items():
            key = f"{path}/.ATTRIBUTES/{_escape(name)}"
            full_name = value.op.name if isinstance(value, Variable) else ""
            node.attributes.add(name=name, full_name=full_name, checkpoint_key=key)
            variables[key] = value
        return node

    for item, path in objects:
        node = add_node(item, path)
        for name, child in _children(item).items():
            if numbers.setdefault(id(child), len(objects)) == len(objects):
                objects.append((child, f"{path}/{_escape(name)}".removeprefix("/")))
            node.children.add(node_id=numbers[id(child)], local_name=name)
    owners = [(number, item, path) for number, (item, path) in enumerate(objects) if isinstance(item, Variable)]
    for optimizer, optimizer_path in (entry for entry in objects if _is_optimizer(entry[0])):
        for name in optimizer.get_slot_names():
            for number, variable, path in owners:
                if (slot := optimizer.get_slot(variable, name)) is not None:
                    graph.nodes[numbers[id(optimizer)]].slot_variables.add(
                        original_variable_node_id=number, slot_name=name, slot_variable_node_id=len(graph.nodes)
                    )
                    add_node(slot, f"{path}/.OPTIMIZER_SLOT/{optimizer_path}/{_escape(name)}")
    return graph, variables


def list_saved_keys(graph: Any) -> set[str]:
    """Return a TrackableObjectGraph's checkpoint keys, except optional ones such as a layer's JSON."""
    return {a.checkpoint_key for node in graph.nodes for a in node.attributes if not a.optional_restore}


def match_objects(root: Any, graph: Any) -> dict[str, Saved]:
    """Return the variables that lie at the same paths from `root` as those of a saved graph, by their keys there."""
    matched, pending = {0: root}, [0]
    for number in pending:
        children = _children(matched[number])
        for edge in graph.nodes[number].children:
            if edge.local_name in children and edge.node_id not in matched and 0 < edge.node_id < len(graph.nodes):
                matched[edge.node_id] = children[edge.local_name]
                pending.append(edge.node_id)
    for number in pending:
        for slot in graph.nodes[number].slot_variables if _is_optimizer(matched[number]) else ():
            if isinstance(owner := matched.get(slot.original_variable_node_id), Variable):
                matched[slot.slot_variable_node_id] = matched[number].get_slot(owner, slot.slot_name)
    return {
        attribute.checkpoint_key: value
        for number, item in matched.items()
        for attribute in (graph.nodes[number].attributes if number < len(graph.nodes) else ())
        if (value := _list_attributes(item).get(attribute.name)) is not None
    }
