"""`tf.import_graph_def`."""

import collections
import heapq
import itertools
import logging
import os
from collections.abc import Iterator
from typing import Any

from tf1compat.formats import messages
from tf1compat.graph.defaults import get_default_graph, name_scope
from tf1compat.graph.devices import merge_devices
from tf1compat.graph.graphs import Graph, ScopeOverride
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import compatible
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.serialization.function_inlining import inlined_nodes
from tf1compat.ops.serialization.graph_export import libraries
from tf1compat.ops.serialization.node_import import ParsedNode, guess_output_types, parse_node, parse_reference
from tf1compat.ops.serialization.private_ops import PADDING_SUFFIX
from tf1compat.ops.serialization.stack_conversion import STACK_TYPES, convert_stacks_to_tapes
from tf1compat.ops.serialization.tf_datasets import adopt_datasets

Reference = tuple[str, int]
_LOOP_BACK = ("NextIteration", "RefNextIteration")


def _in_order(nodes: list[ParsedNode], mapped: dict[Reference, Any]) -> Iterator[ParsedNode]:
    """Yield each node after its sources, but otherwise as listed. A loop's back edges don't count."""
    position = {node.name: number for number, node in enumerate(nodes)}
    if len(position) < len(nodes):
        repeated = collections.Counter(node.name for node in nodes).most_common(1)[0][0]
        raise ValueError(f"Node '{repeated}' is not unique")
    followers: list[list[int]] = [[] for _ in nodes]
    waiting = [0] * len(nodes)
    for number, node in enumerate(nodes):
        for name, index in [*node.inputs, *((control, -1) for control in node.controls)]:
            if name not in position:
                if (name, index) not in mapped:
                    raise ValueError(f"Node '{node.name}': unknown input node '{name}'")
            elif not (node.type.endswith("Merge") and index >= 0 and nodes[position[name]].type in _LOOP_BACK):
                followers[position[name]].append(number)
                waiting[number] += 1
    ready = [number for number, count in enumerate(waiting) if not count]
    while ready:
        number = heapq.heappop(ready)
        yield nodes[number]
        for follower in followers[number]:
            waiting[follower] -= 1
            if not waiting[follower]:
                heapq.heappush(ready, follower)
    if any(waiting):
        stuck = next(node.name for node, count in zip(nodes, waiting) if count)
        raise ValueError(f"Node '{stuck}' depends on a cycle that is not a while loop")


def _new_names(graph: Graph, nodes: list[ParsedNode], prefix: str) -> dict[str, str]:
    """Return each node's name in `graph`: numbered, if a node or scope there has it already."""
    taken = set()
    for op in graph.get_operations():
        name = op.name
        while name and name not in taken:
            taken.add(name)
            name = name.rpartition("/")[0]
    names = {node.name: prefix + node.name for node in nodes}
    clashing = [old for old, new in names.items() if new in taken]
    taken.update(names.values())
    for old in clashing:
        names[old] = next(n for count in itertools.count(1) if (n := f"{names[old]}_{count}") not in taken)
        taken.add(names[old])
    return names


class _Import:
    """Adds parsed nodes to a graph."""

    def __init__(self, graph: Graph, prefix: str, mapped: dict[Reference, Any]) -> None:
        self._graph, self._prefix, self._mapped = graph, prefix, mapped
        self._ops: dict[str, Operation] = {}
        self._frames: dict[str, str] = {}

    def find(self, name: str, index: int) -> Any:
        """Return the tensor, or with index -1 the node, that stands for one of the GraphDef's."""
        if (name, index) in self._mapped:
            return self._mapped[name, index]
        op = self._ops[name]
        if index >= len(op.outputs):
            raise ValueError(f"Node '{name}' has {len(op.outputs)} outputs, so there is no '{name}:{index}'")
        return op if index < 0 else op.outputs[index]

    def _inputs(self, node: ParsedNode) -> list[Tensor]:
        ready = [self.find(*ref) if ref[0] in self._ops or ref in self._mapped else None for ref in node.inputs]
        if ready and not any(tensor is not None for tensor in ready):
            raise ValueError(f"Node '{node.name}' has no input from outside its loop")
        # Until the loop's body exists, a back edge repeats the input that enters the loop.
        inputs = [next(t for t in ready if t is not None) if tensor is None else tensor for tensor in ready]
        for tensor, wanted in zip(inputs, node.input_types or ()):
            if not wanted.is_compatible_with(tensor.dtype):
                raise ValueError(f"Node '{node.name}' needs {wanted.name}, but '{tensor.name}' is {tensor.dtype.name}")
        return inputs

    def _frame_name(self, old: str) -> str:
        # Loops are told apart by this name, so two imports of one graph need two.
        if old not in self._frames:
            with ScopeOverride(self._graph.scopes, name=""):
                self._frames[old] = self._graph.unique_name(self._prefix + old)
        return self._frames[old]

    def _create(self, node: ParsedNode, name: str) -> Operation:
        graph, inputs = self._graph, self._inputs(node)
        if node.type in ("Enter", "RefEnter"):
            node.attrs["frame_name"] = self._frame_name(node.attrs["frame_name"])
        controls = [self.find(control, -1) for control in node.controls]
        with ScopeOverride(graph.scopes, control_inputs=tuple(getattr(c, "op", c) for c in controls)):
            try:
                # A kernel's shape rule must not meet attributes that it doesn't know.
                op_type = "unsupported" if node.lacks else node.type
                op = graph.create_op(op_type, inputs, node.output_types, name=name + "/", attrs=node.attrs)
            except (AssertionError, AttributeError, LookupError, TypeError) as error:
                raise ValueError(f"Node '{node.name}' ({node.type}) is malformed: {error!r}") from None
        op.type = node.type
        op.device = merge_devices(op.device, node.device) if node.device else op.device
        graph._names_in_use.setdefault(name.lower(), 1)
        return op

    def add(self, nodes: list[ParsedNode]) -> list[Operation]:
        """Create the nodes, which are in order, and return them."""
        names = _new_names(self._graph, nodes, self._prefix)
        back_edges = []
        for node in nodes:
            later = [(i, r) for i, r in enumerate(node.inputs) if r[0] not in self._ops and r not in self._mapped]
            op = self._ops[node.name] = self._create(node, names[node.name])
            if later:
                back_edges += [(op, position, reference) for position, reference in later]
                op.outputs[0].static_shape = None  # it may change from one iteration to the next
            for tensor, shape in zip(op.outputs, node.shapes):
                if tensor.dtype.is_numpy_compatible and compatible(tensor.static_shape, shape):
                    tensor.set_shape(shape)
        for op, position, reference in back_edges:
            op._update_input(position, self.find(*reference))
        for node in nodes:
            if anchors := tuple(self._ops[name] for name in node.colocated_with if name in self._ops):
                self._ops[node.name].colocated_with = anchors
        return list(self._ops.values())


def _requested(return_elements: Any) -> list[Reference]:
    if not all(isinstance(name, str | bytes) for name in return_elements):
        raise TypeError("return_elements must be a list of strings")
    return [parse_reference(name if ":" in name else "^" + name) for name in map(os.fsdecode, return_elements)]


def _mapping(input_map: Any, prefix: str) -> dict[Reference, Any]:
    if not isinstance(input_map, dict) or not all(isinstance(key, str | bytes) for key in input_map):
        raise TypeError("input_map must be a dictionary from names to tensors")
    if not all(isinstance(value, Tensor | Operation) for value in input_map.values()):
        with name_scope("_inputs" if prefix else "inputs"):
            input_map = {k: v if isinstance(v, Operation) else convert_to_tensor(v) for k, v in input_map.items()}
    return {parse_reference(os.fsdecode(key)): value for key, value in input_map.items()}


def import_graph_def(
    graph_def: Any,
    input_map: Any = None,
    return_elements: Any = None,
    name: str | None = None,
    op_dict: Any = None,
    producer_op_list: Any = None,
) -> list[Any] | None:
    """Add a GraphDef's nodes to the default graph, under the scope `name`, and return those asked for."""
    if getattr(getattr(graph_def, "DESCRIPTOR", None), "name", None) != "GraphDef":
        raise TypeError(f"graph_def must be a GraphDef, not {type(graph_def).__name__}")
    if not isinstance(graph_def, messages.GraphDef):  # such as TensorBoard's class of the same name
        graph_def = messages.GraphDef.FromString(graph_def.SerializeToString())
    real = (node for node in inlined_nodes(graph_def) if not node.name.endswith(PADDING_SUFFIX))
    nodes = [parse_node(node, graph_def.versions.producer) for node in real]
    adopt_datasets(nodes, graph_def.library)
    requested = _requested([] if return_elements is None else list(return_elements))
    input_map = {} if input_map is None else input_map
    with name_scope(name, "import", list(input_map.values()) if isinstance(input_map, dict) else []) as prefix:
        graph, mapped = get_default_graph(), _mapping(input_map, prefix)
        present = {node.name for node in nodes} | {source for node in nodes for source, _ in node.inputs}
        for kind, references in (("input_map", mapped), ("return_elements", requested)):
            if absent := [source for source, _ in references if source not in present]:
                raise ValueError(f"{kind} names nodes that are not found in graph_def: {absent}")
        guess_output_types(nodes, requested)
        importing = _Import(graph, prefix, mapped)
        convert_stacks_to_tapes(importing.add(list(_in_order(nodes, mapped))))
    for function in graph_def.library.function:
        libraries.setdefault(graph, {}).setdefault(function.signature.name, function)
    if lacking := sorted({node.lacks for node in nodes if node.lacks} - STACK_TYPES):
        message = "This graph has ops that tf1compat lacks. A run fails only if it needs one of them: %s"
        logging.getLogger("tensorflow").warning(message, ", ".join(lacking))
    return None if return_elements is None else [importing.find(*reference) for reference in requested]
