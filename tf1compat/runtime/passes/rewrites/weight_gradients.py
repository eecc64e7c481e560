"""Computes the gradient of a weight that every time step uses by one large product, not a small one per step."""

import dataclasses
from typing import NamedTuple

from tf1compat.graph import dtypes
from tf1compat.runtime import policy
from tf1compat.runtime.ir.editor import Editor, rewrite_pass
from tf1compat.runtime.ir.instructions import Carry, Instruction, ValueId, While


class _WeightGradient(NamedTuple):
    """`vjp` computes `left.T @ right` as its last output."""

    vjp: Instruction
    left: ValueId
    right: ValueId


def _match_weight_gradient(editor: Editor, value: ValueId) -> _WeightGradient | None:
    """Match a value that is the gradient of a MatMul's right operand, and that has a single use."""
    vjp = editor.get_producer(value, "Vjp")
    if vjp is None or vjp.op.attrs["forward_type"] != "MatMul" or editor.use_counts[value] != 1:
        return None
    attrs = vjp.op.attrs
    if value != vjp.outputs[-1] or attrs["wrt"][-1] != 1 or attrs["forward_attrs"]["transpose_a"]:
        return None
    if editor.table.tensors[value].dtype not in (dtypes.float32, dtypes.float64):
        return None
    activation, cotangent = vjp.inputs[0], vjp.inputs[-1]
    if attrs["forward_attrs"]["transpose_b"]:
        return _WeightGradient(vjp, cotangent, activation)
    return _WeightGradient(vjp, activation, cotangent)


def _remove_weight_gradient(editor: Editor, vjp: Instruction) -> None:
    if len(vjp.outputs) == 1:
        editor.replace(vjp, [])
    else:
        editor.replace(
            vjp, [editor.create_call(vjp, "Vjp", vjp.inputs, vjp.outputs[:1], **vjp.op.attrs | {"wrt": [0]})]
        )


@rewrite_pass
def merge_weight_gradients(editor: Editor) -> None:
    """In an unrolled graph, replace a sum of many products by one `SumOfProducts`."""
    for total in editor.find_instructions("AddN"):
        if not policy.should_merge_products(len(total.inputs)):
            continue
        matches = (_match_weight_gradient(editor, value) for value in total.inputs)
        terms = [term for term in matches if term and term.vjp.guard == total.guard]
        if not policy.should_merge_products(len(terms)) or len({term.vjp.op.device for term in terms}) > 1:
            continue
        for term in terms:
            _remove_weight_gradient(editor, term.vjp)
        factors = [term.left for term in terms] + [term.right for term in terms]
        product = editor.create_call(total, "SumOfProducts", factors, [total.op.outputs[0].dtype])
        merged = {term.vjp.outputs[-1] for term in terms}
        addends = [*product.outputs, *(value for value in total.inputs if value not in merged)]
        editor.replace(total, [product, editor.create_call(total, "AddN", addends, total.outputs)])


@rewrite_pass
def hoist_weight_gradients(editor: Editor) -> None:
    """Make a loop that accumulates products record their factors instead, and multiply those after it."""
    for loop in editor.find_loops():
        if any(instruction.op.type == "TapeRead" for instruction in loop.body):
            _hoist_from_loop(editor, loop)


def _match_accumulator(body: Editor, carry: Carry) -> tuple[Instruction, _WeightGradient] | None:
    """Match a loop variable that only accumulates one weight gradient per iteration."""
    total = body.get_producer(carry.updated, "AddN")
    if total is None or len(total.inputs) != 2 or total.inputs[0] != carry.current or total.guard:
        return None
    if body.use_counts[carry.current] != 1 or body.use_counts[carry.updated] != 1:
        return None
    term = _match_weight_gradient(body, total.inputs[1])
    return (total, term) if term else None


def _hoist_from_loop(outer: Editor, loop: While) -> None:
    body = outer.edit_body(loop)
    carries = list(loop.carries)
    prologue: list[Instruction] = []
    epilogue: list[Instruction] = []
    for position, carry in enumerate(loop.carries):
        if (match := _match_accumulator(body, carry)) is None:
            continue
        total, term = match
        read = body.get_producer(term.left, "TapeRead") or body.get_producer(term.right, "TapeRead")
        if read is None or read.inputs[0] not in loop.invariants:
            continue
        # One factor is on a tape of the forward loop already. The other is recorded at the same indices.
        (tape, index), is_left_taped = read.inputs, read.outputs[0] == term.left
        empty_tape = outer.create_call(loop, "TapeLike", [tape], [dtypes.variant])
        current, final = (outer.table.add(empty_tape.op.outputs[0]) for _ in range(2))
        factor = term.right if is_left_taped else term.left
        write = body.create_call(total, "TapeWrite", [current, index, factor], [dtypes.variant])
        carries[position] = Carry(empty_tape.outputs[0], current, write.outputs[0], final)
        _remove_weight_gradient(body, term.vjp)
        body.replace(total, [write])
        tapes = [tape, final] if is_left_taped else [final, tape]
        prologue.append(empty_tape)
        epilogue.append(outer.create_call(loop, "TapeProduct", [carry.initial, *tapes], [carry.final]))
    if epilogue:
        edited = dataclasses.replace(loop, carries=tuple(carries), body=body.apply_edits())
        outer.replace(loop, [*prologue, edited, *epilogue])
