"""Serializes the instructions that write shared variables, so that any task can replay them without the graph."""

import base64
import functools
import json
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from tf1compat.formats import messages
from tf1compat.formats.attr_values import attribute_from_proto
from tf1compat.graph import dtypes, errors
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import OpKind
from tf1compat.graph.shapes import Shape
from tf1compat.graph.signatures import get_op_signature
from tf1compat.runtime import policy
from tf1compat.runtime.cluster.variables import ServerState, SharedState
from tf1compat.runtime.ir.instructions import (
    Call,
    Instruction,
    KernelInstruction,
    ReadVariable,
    UpdateVariable,
    ValueId,
)
from tf1compat.runtime.ir.program import Program, ValueTable
from tf1compat.runtime.plan import Plan
from tf1compat.runtime.state import RunContext
from tf1compat.runtime.statistics import Statistics

type TensorType = tuple[int, Shape]  # the dtype's enum value, and the static shape


class _SerializedInstruction(NamedTuple):
    op_type: str  # empty for the read of a variable
    name: str
    attrs: str  # a NodeDef, in base64
    operands: list[ValueId | str]  # a written variable's name, or a value
    output_types: list[TensorType]
    outputs: list[ValueId]


def _is_self_contained(op: Operation) -> bool:
    # Our own pure ops, such as `Vjp`, may refer to other nodes.
    if op.kernel is None or op.kind is not OpKind.COMPUTE:
        return False
    return bool(op.kernel.mutated_inputs or (op.kernel.pure and get_op_signature(op.type)))


def is_serializable(instruction: Instruction) -> bool:
    return isinstance(instruction, ReadVariable) or (
        isinstance(instruction, KernelInstruction) and _is_self_contained(instruction.op)
    )


def _get_type(tensor: Tensor) -> TensorType:
    return tensor.dtype.as_datatype_enum, tensor.static_shape


def serialize_update(
    instructions: Sequence[Instruction],
    inputs: Sequence[ValueId],
    tensors: Sequence[Tensor],
    name_of: Callable[[Operation], str],
) -> bytes:
    """Return `instructions` as JSON, with their values renumbered to start with `inputs`."""
    values = [*inputs, *(value for instruction in instructions for value in instruction.outputs)]
    numbers = {value: index for index, value in enumerate(values)}

    def serialize(instruction: Instruction) -> _SerializedInstruction:
        op, outputs = instruction.op, [numbers[value] for value in instruction.outputs]
        if not isinstance(instruction, KernelInstruction):
            return _SerializedInstruction("", name_of(op), "", [], [], outputs)
        operands: list[ValueId | str] = [numbers[value] for value in instruction.inputs]
        for index, variable in zip(instruction.kernel.mutated_inputs, instruction.traits.writes):
            operands.insert(index, name_of(variable))
        attrs = base64.b64encode(messages.NodeDef(attr=op.node_def.attr).SerializeToString(deterministic=True))
        return _SerializedInstruction(
            op.type, op.name, attrs.decode(), operands, list(map(_get_type, op.outputs)), outputs
        )

    variables = {
        name_of(variable): (variable.attrs["dtype"].as_datatype_enum, variable.outputs[0].static_shape)
        for instruction in instructions
        for variable in instruction.traits.reads
    }
    value_types = [_get_type(tensors[value]) for value in values]
    return json.dumps([len(inputs), value_types, variables, list(map(serialize, instructions))]).encode()


def _deserialize_update(serialized: bytes) -> Program:
    input_count, value_types, variable_types, entries = json.loads(serialized)
    graph = Graph()

    def create_node(
        op_type: str, name: str, inputs: list[Tensor], output_types: Sequence[TensorType], attrs: dict[str, object]
    ) -> Operation:
        op = Operation(graph, op_type, name, inputs, [dtypes.as_dtype(dtype) for dtype, _ in output_types], attrs)
        for tensor, (_, shape) in zip(op.outputs, output_types):
            tensor.static_shape = None if shape is None else tuple(shape)
        return op

    tensors = tuple(create_node("Placeholder", "input", [], [value_type], {}).outputs[0] for value_type in value_types)
    variables = {
        name: create_node("VariableV2", name, [], [(dtype, shape)], {"dtype": dtypes.as_dtype(dtype)})
        for name, (dtype, shape) in variable_types.items()
    }

    def deserialize(entry: _SerializedInstruction) -> Instruction:
        outputs = tuple(entry.outputs)
        if not entry.op_type:
            return ReadVariable(op=variables[entry.name], outputs=outputs)
        node = messages.NodeDef.FromString(base64.b64decode(entry.attrs))
        attrs = {key: attribute_from_proto(value) for key, value in node.attr.items()}
        sources = [tensors[item] if isinstance(item, int) else variables[item].outputs[0] for item in entry.operands]
        op = create_node(entry.op_type, entry.name, sources, entry.output_types, attrs)
        if not _is_self_contained(op):
            raise errors.InvalidArgumentError(None, None, f"An update from another task may not hold a {op.type}.")
        inputs = tuple(item for item in entry.operands if isinstance(item, int))
        if written := tuple(variables[item] for item in entry.operands if isinstance(item, str)):
            return UpdateVariable(op=op, inputs=inputs, outputs=outputs, variables=written)
        return Call(op=op, inputs=inputs, outputs=outputs)

    instructions = tuple(deserialize(_SerializedInstruction(*entry)) for entry in entries)
    return Program(instructions, ValueTable(tensors, {}), tuple(range(input_count)), ())


def create_replayer(server: ServerState) -> Callable[[bytes, Sequence[np.ndarray]], None]:
    """Return the function that applies a serialized update, with its inputs, to the variables of `server`."""

    @functools.lru_cache(policy.THRESHOLDS.max_cached_updates)
    def load_update(serialized: bytes) -> tuple[Plan, SharedState]:
        state = SharedState(server, lambda op: op.name)
        return Plan(_deserialize_update(serialized), state.devices, Statistics("an update of shared variables")), state

    def replay_update(serialized: bytes, arrays: Sequence[np.ndarray]) -> None:
        plan, state = load_update(serialized)
        plan.run([array.view() for array in arrays], RunContext(state))  # views, as feeds are, so that `Assign` copies

    return replay_update
