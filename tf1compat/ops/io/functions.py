"""The functions that datasets apply. Each is built once, in a graph of its own."""

from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.autograph.conversion import convert_if_enabled, set_conversion_enabled
from tf1compat.eager.state import get_eager_state
from tf1compat.graph import dtypes, errors
from tf1compat.graph.defaults import get_default_graph
from tf1compat.graph.graphs import Graph, ScopeOverride
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.functions.effect_order import order_effects
from tf1compat.ops.io import specs
from tf1compat.runtime.function import GraphFunction
from tf1compat.runtime.state import SessionState
from tf1compat.runtime.vectorized.functions import FunctionExecutor
from tf1compat.runtime.vectorized.programs import has_no_effect, needed_nodes


class FunctionGraph(Graph):
    """A graph whose nodes may use tensors of the graph around it."""

    building_function = True

    def __init__(self) -> None:
        super().__init__()
        self.outer_graph = outer = get_default_graph()
        self.seed, self._collections = outer.seed, outer._collections
        self.captures: dict[Tensor, Tensor] = {}  # the placeholder for each outer tensor

    @property
    def main_graph(self) -> Graph:
        return self.outer_graph.main_graph

    def argument(self, name: str, dtype: dtypes.DType, shape: TensorShape) -> Tensor:
        """Add a placeholder, outside any open branch or loop."""
        with ScopeOverride(self.scopes, control_inputs=(), context=None, name=""):
            return self.create_op(
                "Placeholder", (), [dtype], name=name, attrs={"dtype": dtype, "shape": shape}
            ).outputs[0]

    def remove_own_nodes_from_collections(self) -> None:
        """Keep this function's summaries, updates and losses from the outer graph, which cannot run them."""
        for items in self._collections.values():
            items[:] = [item for item in items if not (isinstance(item, Tensor | Operation) and item.graph is self)]

    def capture(self, tensor: Tensor) -> Tensor:
        if tensor.is_eager and (tensor.dtype.is_numpy_compatible or tensor.op.type == "VarHandleOp"):
            return super().capture(tensor)
        if tensor.op.type == "VarHandleOp":
            return tensor  # A resource variable is read at each call; any other value is an argument.
        if tensor not in self.captures:
            self.captures[tensor] = self.argument("captured", tensor.dtype.base_dtype, tensor.shape)
        return self.captures[tensor]

    def as_graph_element(self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True) -> Any:
        if isinstance(obj, Tensor) and obj.graph is not self:
            obj = self.capture(obj)
        return super().as_graph_element(obj, allow_tensor, allow_operation)


class Body(dict):
    """A function as a node's attribute. To a graph file it shows itself as the dictionary that `as_body` reads."""

    def __init__(self, inputs: Sequence[Tensor], outputs: Sequence[Tensor], captured_count: int, pure: bool) -> None:
        super().__init__()
        self.inputs, self.outputs, self.captured_count = inputs, outputs, captured_count
        self._nodes = needed_nodes(outputs, inputs)
        self.pure = pure and all(map(has_no_effect, self._nodes))

    def runner(self, state: SessionState) -> FunctionExecutor:
        """Return a new instance of the function."""
        return FunctionExecutor(self.inputs, self.outputs, state, self.pure)

    @staticmethod
    def make_reader(variables: Sequence[Tensor], state: SessionState) -> GraphFunction:
        """Return a function that gives the current values of `variables`."""
        return GraphFunction([], variables, state)

    @property
    def uses_variables(self) -> bool:
        inner = (value for op in self._nodes for value in op.attrs.values() if isinstance(value, Body))
        return any(op.type == "VarHandleOp" for op in self._nodes) or any(body.uses_variables for body in inner)

    def items(self) -> Any:
        from tf1compat.ops.serialization.graph_export import graph_to_proto

        if self.uses_variables:
            return {}.items()
        nodes = {op.name: op for op in [*(tensor.op for tensor in self.inputs), *self._nodes]}
        part = Graph()
        part._nodes_by_name = nodes
        return {
            "graph": graph_to_proto(part, add_shapes=True).SerializeToString(),
            "tensors": [tensor.name for tensor in (*self.inputs, *self.outputs)],
            "input_count": len(self.inputs),
            "captured_count": self.captured_count,
            "pure": self.pure,
        }.items()


def as_body(attribute: Any) -> Body:
    """Return a node's function, which may have come from a graph file."""
    if isinstance(attribute, Body):
        return attribute
    if "graph" not in attribute:
        message = "This imported dataset calls a function that was saved by TensorFlow, or that uses variables"
        raise errors.UnimplementedError(
            None, None, f"{message}: build the dataset again, or feed the iterator's outputs."
        )
    from tf1compat.formats import messages

    graph_def = messages.GraphDef.FromString(attribute["graph"].encode("utf-8", "surrogateescape"))
    with Graph().as_default():
        tensors: Any = ops.import_graph_def(graph_def, return_elements=attribute["tensors"], name="")
    count = attribute["input_count"]
    return Body(tensors[:count], tensors[count:], attribute["captured_count"], attribute["pure"])


def _must_run(op: Operation) -> bool:
    """Tell whether TF runs a node of a function even if no result depends on it."""
    if op.kernel is None or op.type == "PyFuncStateless":
        return False
    return op.kernel.has_deferred_effects or op.type == "CheckNumerics" or not has_no_effect(op)


def _attach_effects(graph: FunctionGraph, outputs: list[Tensor], inputs: list[Tensor]) -> list[Tensor]:
    """Return `outputs`, made to wait for the function's effects and assertions, which run in program order."""
    nodes = graph.get_operations()
    effects = [op for op in nodes if op.type != "Placeholder" and _must_run(op)]
    if not effects or not outputs:
        return outputs
    needed = set(needed_nodes(outputs, inputs))
    if all(op in needed and has_no_effect(op) for op in effects):
        return outputs
    stateless = {op for op in nodes if op.type == "PyFuncStateless"}
    checks = [op for op in effects if op.type == "CheckNumerics" and op.context is None]
    with graph.control_dependencies([*order_effects(nodes, excluded=stateless), *checks]):
        return [ops.identity(outputs[0], name="after_effects"), *outputs[1:]]


class Function:
    """A Python function of elements, built for arguments of some spec."""

    def __init__(self, function: Callable[..., Any], spec: Any) -> None:
        try:
            self._trace(function, spec)
            return
        except TypeError:
            pass  # It may branch or loop on a tensor. TF converts every function, but few need it.
        with set_conversion_enabled(True):
            self._trace(convert_if_enabled(function), spec)

    def _trace(self, function: Callable[..., Any], spec: Any) -> None:
        graph = FunctionGraph()
        with graph.as_default():
            carriers = [graph.argument(f"args_{i}", *part._carrier()) for i, part in enumerate(specs.leaves(spec))]
            element = specs.decode(spec, carriers)
            try:
                result = function(*element) if type(element) is tuple else function(element)
            finally:
                graph.remove_own_nodes_from_collections()
            try:
                self.result_spec, outputs = specs.encode(tuple(result) if isinstance(result, list) else result)
            except (TypeError, ValueError) as error:
                raise TypeError(
                    f"A dataset's function returned {result!r:.300}, which is no element: {error}"
                ) from None
            outputs = [tensor if tensor.op.graph is graph else graph.capture(tensor) for tensor in outputs]
        # Plans order nodes by id, and may hold a variable of the main graph.
        for op in graph.get_operations():
            op._id += graph.main_graph.version
        graph._last_id += graph.main_graph.version
        inputs = [*carriers, *graph.captures.values()]
        with graph.as_default():
            outputs = _attach_effects(graph, outputs, inputs)
        self.captured = list(graph.captures)
        fixed = all(t.dtype is not dtypes.resource or t.op.type.startswith("HashTable") for t in self.captured)
        self.body = Body(inputs, outputs, len(self.captured), fixed)
        if graph.main_graph.executes_eagerly:
            get_eager_state().discard_with(self.body, graph)
