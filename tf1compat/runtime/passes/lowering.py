"""Lowers scheduled nodes to a Program. Nodes that only route values become shared values and guards."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from tf1compat.graph import errors
from tf1compat.graph.attribute_binding import unread_attributes
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import NO_GRADIENT, OpKind
from tf1compat.runtime.ir.instructions import (
    Block,
    BranchOutput,
    Call,
    Carry,
    ControlJoin,
    Guard,
    Instruction,
    InstructionId,
    Merge,
    ReadVariable,
    UpdateVariable,
    ValueId,
    While,
)
from tf1compat.runtime.ir.program import Program, ValueTableBuilder
from tf1compat.runtime.passes.scheduling import Frame, FrameItem, schedule_nodes

type Location = ValueId | Operation  # A reference stays its variable's node, and is read where it is used.
type Controls = tuple[InstructionId, ...]


class _Binding(NamedTuple):
    location: Location
    guard: Guard = ()


def _join_guards(guards: Sequence[Guard]) -> Guard:
    return tuple(dict.fromkeys(literal for guard in guards for literal in guard)) if any(guards) else ()


def make_unfed_error(op: Operation) -> errors.OpError:
    tensor = op.outputs[0]
    shape = "unknown" if tensor.static_shape is None else f"[{', '.join(map(str, tensor.shape))}]"
    return errors.InvalidArgumentError(
        None,
        op,
        f"You must feed a value for placeholder tensor '{op.name}' ({tensor.dtype.name}, shape {shape}): "
        "add it to feed_dict.",
    )


def _check_supported(nodes: Iterable[Operation]) -> None:
    unsupported: dict[str, Operation] = {}
    for op in nodes:
        if op.kernel is None:
            unsupported[op.type] = op
        elif unread := unread_attributes(op.type, op.kernel, op.attrs):
            unsupported[f"{op.type} with {', '.join(unread)}"] = op
    if unsupported:
        message = f"This run needs ops that tf1compat does not have: {'; '.join(sorted(unsupported))}."
        raise errors.UnimplementedError(None, next(iter(unsupported.values())), message)


class _Lowering:
    def __init__(self, fed: Sequence[Tensor], is_differentiable: bool) -> None:
        self.table = ValueTableBuilder()
        self.instructions: list[Instruction] = []
        self._is_differentiable = is_differentiable
        self._bindings = {tensor: _Binding(self.table.add(tensor)) for tensor in fed}
        self._fed = set(fed)
        self._guards: dict[Operation, Guard] = {}
        self._completions: dict[Operation, InstructionId | None] = {}  # the instruction after which a node has run

    def _emit(self, instruction: Instruction) -> Instruction:
        self.instructions.append(instruction)
        return instruction

    def _add_outputs(self, op: Operation) -> tuple[ValueId, ...]:
        return tuple(map(self.table.add, op.outputs))

    def _get_controls(self, op: Operation) -> Controls:
        sources = [tensor.op for tensor in op.inputs if tensor not in self._fed] + op.control_inputs
        return tuple([control for control in map(self._completions.get, sources) if control is not None])

    def _get_guard(self, op: Operation) -> Guard:
        guards = [self._guards.get(control, ()) for control in op.control_inputs]
        return _join_guards(guards + [self._bindings[tensor].guard for tensor in op.inputs])

    def _read(self, tensor: Tensor, guard: Guard, controls: Controls, allows_uninitialized: bool = False) -> ValueId:
        """Return the value of `tensor`, reading the variable now if it refers to one."""
        location = self._bindings[tensor].location
        if not isinstance(location, Operation):
            return location
        read = ReadVariable(
            op=location,
            outputs=(self.table.add(tensor),),
            guard=guard,
            control_inputs=controls,
            allows_uninitialized=allows_uninitialized,
        )
        return self._emit(read).outputs[0]

    def _define(
        self, op: Operation, locations: Sequence[Location], guard: Guard, completion: InstructionId | None
    ) -> None:
        self._guards[op], self._completions[op] = guard, completion
        for tensor, location in zip(op.outputs, locations):
            if tensor not in self._fed:
                self._bindings[tensor] = _Binding(location, guard)

    def _route(self, op: Operation, locations: Sequence[Location], guard: Guard) -> None:
        """Define the outputs of a node that computes nothing."""
        controls = tuple(dict.fromkeys(self._get_controls(op)))
        if len(controls) > 1:
            controls = (self._emit(ControlJoin(op=op, control_inputs=controls)).id,)
        self._define(op, locations, guard, controls[0] if controls else None)

    def lower_fetch(self, tensor: Tensor) -> ValueId:
        guard = self._bindings[tensor].guard
        value = self._read(tensor, guard, ())
        if not guard:
            return value
        output = self.table.add(tensor)
        self._emit(BranchOutput(op=tensor.op, inputs=(value,), outputs=(output,), guard=guard))
        return output

    def lower_items(self, items: Sequence[FrameItem]) -> None:
        for item in items:
            if isinstance(item, Frame):
                self._lower_loop(item)
            elif self._is_differentiable and item.gradient:
                raise NotImplementedError(f"JAX would not use the custom gradient of '{item.name}'.")
            elif self._is_differentiable and _stops_gradient(item):
                self._lower_compute(item)
            elif item not in self._guards:
                _RULES[item.kind](self, item)

    def _lower_constant(self, op: Operation) -> None:
        value = self.table.add(op.outputs[0])
        self.table.constants[value] = op.attrs["value"]
        self._route(op, [value], self._get_guard(op))

    def _lower_placeholder(self, op: Operation) -> None:
        raise make_unfed_error(op)

    def _lower_variable(self, op: Operation) -> None:
        self._route(op, [op], self._get_guard(op))

    def _lower_identity(self, op: Operation) -> None:
        self._route(op, [self._bindings[tensor].location for tensor in op.inputs], self._get_guard(op))

    def _lower_control_trigger(self, op: Operation) -> None:
        self._route(op, [], ())

    def _lower_read_variable(self, op: Operation) -> None:
        guard = self._get_guard(op)
        value = self._read(op.inputs[0], guard, self._get_controls(op))
        self.table.tensors[value] = op.outputs[0]
        self._define(op, [value], guard, self.instructions[-1].id if self.instructions else None)

    def _lower_loop_edge(self, op: Operation) -> None:
        source = op.inputs[0]
        if op.outputs[0].dtype._is_ref_dtype:
            self._route(op, [self._bindings[source].location], ())
        else:
            self._route(op, [self._read(source, (), self._get_controls(op))], ())

    def _lower_switch(self, op: Operation) -> None:
        data, predicate = op.inputs
        guard = self._get_guard(op)
        self._route(op, [self._bindings[data].location] * 2, guard)
        if predicate.op.kind is not OpKind.LOOP_COND:
            # A predicate that is a variable is read once, so that all its switches agree.
            predicate_guard = self._bindings[predicate].guard
            value = self._read(predicate, predicate_guard, self._get_controls(op))
            self._bindings[predicate] = _Binding(value, predicate_guard)
            for tensor, side in zip(op.outputs, (False, True)):
                self._bindings[tensor] = self._bindings[tensor]._replace(guard=_join_guards([guard, ((value, side),)]))

    def _lower_merge(self, op: Operation) -> None:
        input_guards = tuple(self._bindings[tensor].guard for tensor in op.inputs)
        guard = tuple(literal for literal in input_guards[0] if all(literal in other for other in input_guards))
        controls = self._get_controls(op)
        inputs = tuple(self._read(tensor, other, controls) for tensor, other in zip(op.inputs, input_guards))
        outputs = self._add_outputs(op)
        merge = self._emit(
            Merge(
                op=op, inputs=inputs, outputs=outputs, guard=guard, control_inputs=controls, input_guards=input_guards
            )
        )
        locations = {self._bindings[tensor].location for tensor in op.inputs}
        is_one_variable = op.outputs[0].dtype._is_ref_dtype and len(locations) == 1
        self._define(op, [locations.pop(), outputs[1]] if is_one_variable else outputs, guard, merge.id)

    def _lower_compute(self, op: Operation) -> None:
        kernel = op.kernel
        assert kernel is not None
        guard, controls = self._get_guard(op), self._get_controls(op)
        inputs = tuple(
            [
                self._read(tensor, guard, controls, index in kernel.optional_inputs)
                for index, tensor in enumerate(op.inputs)
                if index not in kernel.mutated_inputs
            ]
        )
        if kernel.mutated_inputs or kernel.create_state:
            variables = tuple(self._get_variable(op, index) for index in kernel.mutated_inputs) or (op,)
            locations: list[Location] = [
                variables[0] if t.dtype._is_ref_dtype else self.table.add(t) for t in op.outputs
            ]
            outputs = tuple(location for location in locations if isinstance(location, int))
            update = UpdateVariable(
                op=op, inputs=inputs, outputs=outputs, guard=guard, control_inputs=controls, variables=variables
            )
            self._define(op, locations, guard, self._emit(update).id)
            return
        if op.kind is OpKind.TAPE_WRITE:  # It runs even when the value that it records is from an untaken branch.
            required = (tensor for index, tensor in enumerate(op.inputs) if index not in kernel.optional_inputs)
            guard = _join_guards([self._bindings[tensor].guard for tensor in required])
        call = Call(op=op, inputs=inputs, outputs=self._add_outputs(op), guard=guard, control_inputs=controls)
        self._define(op, call.outputs, guard, self._emit(call).id)

    def _get_variable(self, op: Operation, index: int) -> Operation:
        location = self._bindings[op.inputs[index]].location
        if not isinstance(location, Operation):
            raise errors.InvalidArgumentError(
                None, op, f"'{op.name}' writes a variable that is fed, or is no variable."
            )
        return location

    def _lower_block(self, items: Sequence[FrameItem]) -> Block:
        outer, self.instructions = self.instructions, []
        self.lower_items(items)
        block, self.instructions = self.instructions, outer
        return tuple(block)

    def _lower_loop(self, frame: Frame) -> None:
        nodes = [item for item in frame.items if isinstance(item, Operation)]
        loop_cond = next((op for op in nodes if op.kind is OpKind.LOOP_COND), None)
        if loop_cond is None:
            raise errors.InvalidArgumentError(None, frame.first_enter, "A while loop has no condition.")
        enters = [op for op in nodes if op.kind is OpKind.ENTER]
        guard = _join_guards([self._get_guard(op) for op in enters])
        controls = tuple(control for op in enters for control in self._get_controls(op))
        for op in enters:
            self._define(op, [self._bindings[op.inputs[0]].location], (), None)
        loop_variables: list[tuple[ValueId, ValueId, Tensor]] = []  # initial value, current value and back edge
        for op in nodes:
            edges = {tensor.op.kind: tensor for tensor in op.inputs} if op.kind is OpKind.MERGE else {}
            if OpKind.NEXT_ITERATION not in edges:
                continue
            location = self._bindings[edges[OpKind.ENTER]].location
            if not op.outputs[0].dtype._is_ref_dtype:
                initial, location = self._read(edges[OpKind.ENTER], guard, controls), self.table.add(op.outputs[0])
                loop_variables.append((initial, location, edges[OpKind.NEXT_ITERATION]))
            self._define(op, [location], (), None)
        items = [item for item in frame.items if isinstance(item, Frame) or item.kind is not OpKind.EXIT]
        condition = self._lower_block(items[: frame.condition_item_count])
        body = self._lower_block(items[frame.condition_item_count :])
        # NextIteration and LoopCond have read their inputs, so `_read` emits nothing here.
        carries = tuple(
            Carry(initial, current, self._read(edge, (), ()), self.table.add(self.table.tensors[current]))
            for initial, current, edge in loop_variables
        )
        predicate = self._read(loop_cond.outputs[0], (), ())
        loop = While(
            op=loop_cond,
            guard=guard,
            control_inputs=controls,
            carries=carries,
            predicate=predicate,
            condition=condition,
            body=body,
        )
        self._emit(loop)
        finals: dict[Location, ValueId] = {carry.current: carry.final for carry in carries}
        for op in nodes:
            if op.kind is OpKind.EXIT:
                location = self._bindings[op.inputs[0]].location
                self._define(op, [finals.get(location, location)], guard, loop.id)


def _stops_gradient(op: Operation) -> bool:
    return op.kind is OpKind.IDENTITY and op.kernel is not None and op.kernel.pullback == NO_GRADIENT


# `_lower_loop` handles Enter and Exit.
_RULES: dict[OpKind, Callable[[_Lowering, Operation], None]] = {
    OpKind.COMPUTE: _Lowering._lower_compute,
    OpKind.TAPE_WRITE: _Lowering._lower_compute,
    OpKind.CONSTANT: _Lowering._lower_constant,
    OpKind.PLACEHOLDER: _Lowering._lower_placeholder,
    OpKind.PLACEHOLDER_WITH_DEFAULT: _Lowering._lower_identity,
    OpKind.IDENTITY: _Lowering._lower_identity,
    OpKind.NO_OP: _Lowering._lower_identity,
    OpKind.CONTROL_TRIGGER: _Lowering._lower_control_trigger,
    OpKind.VARIABLE: _Lowering._lower_variable,
    OpKind.READ_VARIABLE: _Lowering._lower_read_variable,
    OpKind.SWITCH: _Lowering._lower_switch,
    OpKind.MERGE: _Lowering._lower_merge,
    OpKind.NEXT_ITERATION: _Lowering._lower_loop_edge,
    OpKind.LOOP_COND: _Lowering._lower_loop_edge,
}


def lower_graph(
    fetches: Sequence[Tensor], targets: Sequence[Operation], fed: Sequence[Tensor], is_differentiable: bool = False
) -> tuple[Program, list[Operation]]:
    """Return the Program that computes `fetches` and runs `targets`, and the nodes that it covers.

    The `fed` tensors are its first values. If `is_differentiable`, it keeps StopGradient nodes for JAX to see.
    """
    fed_set = set(fed)
    roots = [op for op in targets if not (op.outputs and fed_set.issuperset(op.outputs))]
    roots += [tensor.op for tensor in fetches if tensor not in fed_set]
    schedule = schedule_nodes(roots, fed_set)
    for op in roots:
        if schedule.frames[op] is not schedule.root:
            raise errors.InvalidArgumentError(None, op, f"'{op.name}' is inside a while loop, so it cannot be fetched.")
    _check_supported(schedule.frames)
    lowering = _Lowering(fed, is_differentiable)
    lowering.lower_items(schedule.root.items)
    outputs = tuple(map(lowering.lower_fetch, fetches))
    program = Program(tuple(lowering.instructions), lowering.table.build(), tuple(range(len(fed))), outputs)
    return program, list(schedule.frames)
