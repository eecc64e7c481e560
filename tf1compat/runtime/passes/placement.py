"""Assigns a device to each instruction."""

import collections
import dataclasses
from collections.abc import Iterable

from tf1compat.graph.nodes import Operation
from tf1compat.runtime.devices import Devices
from tf1compat.runtime.ir.analysis import find_producers
from tf1compat.runtime.ir.instructions import Device, Instruction, ReadVariable, While
from tf1compat.runtime.ir.program import Program, walk_instructions


def check_node_devices(nodes: Iterable[Operation], devices: Devices) -> None:
    """Raise if a node requests an unavailable device, and print the placement if the session asks for that."""
    names = {op: devices.resolve(op)[0] for op in nodes if op.device or devices.logs}
    if devices.logs:
        print("".join(f"{op.name}: ({op.type}): {name}\n" for op, name in names.items()), end="")


def _find_requested_devices(instruction: Instruction, devices: Devices) -> list[Device]:
    """A write requests the device of its variable, even if that is the default one."""
    placed = [inner.op for inner in walk_instructions([instruction]) if inner.op.device]
    return [devices.resolve(op)[1] for op in (*instruction.traits.writes, *placed)]


def _move_to_device(instruction: Instruction, device: Device) -> Instruction:
    if device is None:
        return instruction
    if isinstance(instruction, While):
        condition, body = (tuple(_move_to_device(inner, device) for inner in block) for block in instruction.blocks)
        return dataclasses.replace(instruction, device=device, condition=condition, body=body)
    return dataclasses.replace(instruction, device=device)


def assign_devices(program: Program, devices: Devices) -> Program:
    """Place each instruction on the device that it requests, or else with its inputs, or else with its users."""
    instructions = program.instructions
    nodes = (op for inner in walk_instructions(instructions) for op in (inner.op, *inner.traits.writes))
    if devices.default is None and all(devices.resolve(op)[1] is None for op in nodes if op.device):
        return program
    producers = find_producers(instructions)
    assigned: dict[Instruction, Device] = {}
    for instruction in instructions:
        if isinstance(instruction, ReadVariable):
            continue
        sources = {assigned[source] for source in map(producers.get, instruction.inputs) if source in assigned}
        if requested := _find_requested_devices(instruction, devices):
            assigned[instruction] = requested[0]
        elif sources:
            assigned[instruction] = sources.pop() if len(sources) == 1 else devices.default
    user_devices: dict[Instruction, set[Device]] = collections.defaultdict(set)
    for instruction in reversed(instructions):
        users = user_devices[instruction]
        device = assigned.setdefault(instruction, users.pop() if len(users) == 1 else devices.default)
        for source in filter(None, map(producers.get, instruction.uses)):
            user_devices[source].add(device)
    return program._replace(instructions=tuple(_move_to_device(item, assigned[item]) for item in instructions))
