"""The branch or loop that is being built. It routes outer tensors in through Switch and Enter nodes, as TF does."""

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

from tf1compat.graph.composites import Composite
from tf1compat.graph.graphs import Graph, ScopeOverride
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import Shape
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.raw_ops import raw


def get_routing_builder(op_type: str, tensor: Tensor) -> Any:
    """Return the builder of `op_type`, or of its `Ref` form if `tensor` is a mutable reference."""
    return getattr(raw, f"Ref{op_type}" if tensor.dtype._is_ref_dtype else op_type)


def _find_referent(tensor: Tensor) -> Tensor:
    """Return the variable to which a reference refers, or `tensor` itself if it is no reference."""
    while tensor.dtype._is_ref_dtype and tensor.op.inputs:
        tensor = tensor.op.inputs[0]
    return tensor


def switch(data: Any, pred: Any, dtype: Any = None, name: str | None = None) -> Any:
    """Return `data` twice: the first has a value only if `pred` is false, the second only if it is true."""
    if isinstance(data, Composite):
        sides = zip(*(switch(part, pred, name=name) for part in data.components()))
        return tuple(data.with_components(side) for side in sides)
    data = data if isinstance(data, Tensor) else convert_to_tensor(data, dtype, "data")
    return get_routing_builder("Switch", data)(data, pred, name=name)


def merge(inputs: list[Any], name: str | None = None) -> Any:
    """Return whichever of `inputs` has a value, and its index."""
    if any(item is None for item in inputs):
        raise ValueError(f"At least one of the merge inputs is None: {inputs}")
    references = all(isinstance(item, Tensor) and item.dtype._is_ref_dtype for item in inputs)
    return (raw.RefMerge if references else raw.Merge)(inputs, name=name or "Merge")


def loop_of(op: Operation) -> LoopContext | None:
    """Return the innermost loop in which a node's outputs live."""
    return op.context and op.context.loop


class _Wiring:
    """Takes the nodes that cross a context's border as they are."""

    def __init__(self, context: Context | None) -> None:
        self.context = context

    def adopt(self, op: Operation) -> None:
        op.context = self.context


def wiring(graph: Graph, context: Context | None) -> ScopeOverride:
    """Build nodes that belong to `context`, without rerouting their inputs."""
    return ScopeOverride(graph.scopes, context=_Wiring(context), control_inputs=(), devices=(), colocation=())


class Context:
    """A branch or a loop."""

    pivot: Tensor  # what a node without inputs waits for, so that it runs only here

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.outer: Context | None = graph.scopes.context
        self.loop: LoopContext | None = self.outer and self.outer.loop  # type: ignore[assignment]
        self._brought: dict[Tensor, Tensor] = {}

    def entered(self) -> ScopeOverride:
        """Build inside this context for a block."""
        return ScopeOverride(self.graph.scopes, context=self)

    def holds(self, op: Operation) -> bool:
        """Tell whether a node lies in this context, or in one within it."""
        context = op.context
        while context is not None and context is not self:
            context = context.outer
        return context is self

    def check_escape(self, tensor: Tensor, user: Operation) -> None:
        """Refuse the use, outside every loop, of a tensor from this context."""
        _check_visible(tensor, None)

    def bring(self, tensor: Tensor) -> Tensor:
        """Return the tensor that stands for `tensor` in this context."""
        if tensor.is_eager:
            tensor = self.graph.capture(tensor)
        if self.holds(tensor.op):
            _check_visible(tensor, self.loop)
            return tensor
        if tensor not in self._brought:
            if self.outer is None:
                _check_visible(tensor, None)
            outer = self.outer.bring(tensor) if self.outer else tensor
            with wiring(self.graph, self):
                self._brought[tensor] = inner = self._cross(outer)
            inner.op.device = outer.op.device
        return self._brought[tensor]

    def _cross(self, tensor: Tensor) -> Tensor:
        raise NotImplementedError

    def _needs_pivot(self, op: Operation) -> bool:
        return not op.inputs

    def adopt(self, op: Operation) -> None:
        """Make a new node part of this context."""
        op.context = self
        loop = self.loop if op.kernel and op.kernel.mutated_inputs else None
        while loop:
            loop.writes, loop = True, loop.outer and loop.outer.loop  # type: ignore[assignment]
        for index, tensor in enumerate(op.inputs):
            if (inner := self.bring(tensor)) is not tensor:
                op._update_input(index, inner)
        if self.loop and op.control_inputs:
            op.control_inputs = [other for other in op.control_inputs if self.loop.keeps_control_input(other)]
        if self._needs_pivot(op) and not any(other.context is self for other in op.control_inputs):
            op.control_inputs.append(self.pivot.op)


def _check_visible(tensor: Tensor, loop: LoopContext | None) -> None:
    if loop_of(tensor.op) is not loop:
        message = f"Cannot use '{tensor.op.name}' here because it is in a while loop: return it as a loop variable."
        raise ValueError(f"{message}\n  {tensor.op.format_source_location()}")


class BranchContext(Context):
    """One side of a cond."""

    def __init__(self, graph: Graph, predicate: Tensor, pivot: Tensor, branch: bool) -> None:
        super().__init__(graph)
        self.predicate, self.pivot, self.branch = predicate, pivot, branch
        pivot.op.context = self

    def _cross(self, tensor: Tensor) -> Tensor:
        return switch(tensor, self.predicate)[self.branch]


@dataclasses.dataclass
class LoopVariable:
    """The tensors of one loop variable, in the order in which its value passes them."""

    enter: Tensor
    merge: Tensor
    switch: Any = None
    current: Any = None  # as the body sees it
    following: Any = None  # as the body returns it
    exit: Any = None

    def dereference(self) -> None:
        """Carry values rather than a reference. The runtime binds a reference to one variable for the whole loop."""
        for tensor in (self.enter, self.merge, *self.switch, self.current):
            tensor.op.type, tensor.dtype = tensor.op.type.removeprefix("Ref"), tensor.dtype.base_dtype


class LoopContext(Context):
    """A while loop. Variables can be added after it is built, which is how gradients record their tapes."""

    condition: Tensor

    def __init__(self, graph: Graph, frame_name: str, parallel_iterations: int = 10, back_prop: bool = True) -> None:
        super().__init__(graph)
        self.loop = self
        self.frame_name, self.parallel_iterations, self.back_prop = frame_name, parallel_iterations, back_prop
        self.variables: list[LoopVariable] = []
        self.invariants: list[Tensor] = []
        self.writes = False
        self.tapes: Any = None

    def _enter(self, tensor: Tensor, constant: bool) -> Tensor:
        node = get_routing_builder("Enter", tensor)
        return node(
            tensor, frame_name=self.frame_name, is_constant=constant, parallel_iterations=self.parallel_iterations
        )

    def _cross(self, tensor: Tensor) -> Tensor:
        self.invariants.append(self._enter(tensor, constant=True))
        return self.invariants[-1]

    def _needs_pivot(self, op: Operation) -> bool:
        return all(tensor.op.attrs.get("is_constant") for tensor in op.inputs)

    def shaped_like(self, tensor: Tensor) -> Tensor:
        """Return a tensor with the same shape that is as cheap as any to use in this loop."""
        return tensor

    def keeps_control_input(self, op: Operation) -> bool:
        """Tell whether a node in the loop can wait for `op`. If not, the whole loop is made to wait for it."""
        if self.holds(op):
            return True
        outer = self.outer.loop if self.outer else None
        if not outer or outer.keeps_control_input(op):
            self.variables[0].enter.op._add_control_input(op)
        return False

    def start(self, firsts: list[Tensor], shapes: list[Shape]) -> list[LoopVariable]:
        """Add loop variables with these first values and shape invariants."""
        firsts = [self.outer.bring(tensor) for tensor in firsts] if self.outer else firsts
        for tensor in firsts:
            _check_visible(tensor, self.outer and self.outer.loop)  # type: ignore[arg-type]
        with wiring(self.graph, self):
            enters = [self._enter(tensor, constant=False) for tensor in firsts]
            for enter, shape in zip(enters, shapes):
                enter.static_shape = shape
            added = [LoopVariable(enter, merge([enter, enter])[0]) for enter in enters]
        self.variables += added
        return added

    def test(self, predicate: Tensor) -> None:
        """Set the condition."""
        self.condition = raw.LoopCond(predicate, name="LoopCond")

    def open(self, variables: list[LoopVariable]) -> None:
        """Give variables the tensors that the body reads."""
        with wiring(self.graph, self):
            for variable in variables:
                variable.switch = get_routing_builder("Switch", variable.merge)(
                    variable.merge, self.condition, name="Switch"
                )
            for variable in variables:
                variable.current = get_routing_builder("Identity", variable.merge)(variable.switch[1], name="Identity")

    def close(self, variables: list[LoopVariable], following: list[Tensor]) -> None:
        """Give variables their next values, and their results."""
        for variable, tensor in zip(variables, following):
            variable.following = tensor = self.bring(tensor)
            if variable.merge.dtype._is_ref_dtype and _find_referent(tensor) is not _find_referent(variable.merge):
                variable.dereference()
            with wiring(self.graph, self):
                back = get_routing_builder("NextIteration", variable.merge)(tensor, name="NextIteration")
            if self._needs_pivot(back.op):
                back.op.control_inputs.append(self.pivot.op)
            variable.merge.op._update_input(1, back)
        with wiring(self.graph, self.outer):
            for variable in variables:
                variable.exit = get_routing_builder("Exit", variable.merge)(variable.switch[0], name="Exit")

    @contextlib.contextmanager
    def around(self) -> Iterator[None]:
        """Build just outside the loop for a block."""
        with ScopeOverride(self.graph.scopes, context=self.outer, control_inputs=()):
            yield
