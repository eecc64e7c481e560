"""Transposes a weight that every time step's gradient needs once, and only the rows that are needed.

XLA's product with a transposed operand is half as fast at a recurrence's sizes. And a cell multiplies its input and
its state by one matrix, although the input often needs no gradient.
"""

import collections
import dataclasses
import itertools
from collections.abc import Callable, Hashable

from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Operation
from tf1compat.runtime import policy
from tf1compat.runtime.ir.editor import Editor, rewrite_pass
from tf1compat.runtime.ir.instructions import Call, Instruction, ReadVariable, ValueId, While

type RowRange = tuple[int, int | None]
# Returns the transpose of some rows of a product's weight. It may append to the instructions before the product.
type GetTranspose = Callable[[Instruction, RowRange, list[Instruction]], ValueId]


def _find_input_gradients(editor: Editor) -> list[Instruction]:
    """Return the instructions that compute `g @ w.T` for a plain `a @ w`, and nothing else."""
    return [
        vjp
        for vjp in editor.find_instructions("Vjp")
        if (vjp.op.attrs["forward_type"], vjp.op.attrs["wrt"]) == ("MatMul", [0])
        and not any(vjp.op.attrs["forward_attrs"][flag] for flag in ("transpose_a", "transpose_b"))
        and vjp.op.outputs[0].dtype in (dtypes.float32, dtypes.float64)
    ]


def _find_required_rows(
    editor: Editor, product: Instruction, users: dict[ValueId, Instruction]
) -> tuple[Instruction, list[RowRange]]:
    """Return the concat gradient that splits `product` and the rows of each output, or `product` and all rows."""
    value = product.outputs[0]
    user = users.get(value) if editor.use_counts[value] == 1 else None
    if user and user.op.attrs.get("forward_type") == "ConcatV2" and user.inputs[-1] == value:
        parts = user.op.inputs[: user.op.attrs["arity"] - 1]
        widths = [part.static_shape[1] for part in parts if part.static_shape and part.static_shape[1] is not None]
        is_last_axis = editor.table.constants.get(user.inputs[len(parts)]) in (1, -1)
        if is_last_axis and user.guard == product.guard and len(widths) == len(parts):
            offsets = [0, *itertools.accumulate(widths)]
            return user, [(offsets[index], offsets[index + 1]) for index in user.op.attrs["wrt"]]
    return product, [(0, None)]


def _replace_products(editor: Editor, products: list[Instruction], get_transpose: GetTranspose) -> None:
    if not products:
        return
    users = {value: instruction for instruction in editor.instructions for value in instruction.inputs}
    for product in products:
        last, row_ranges = _find_required_rows(editor, product, users)
        replacement: list[Instruction] = []
        for rows, output in zip(row_ranges, last.outputs):
            operands = [product.inputs[-1], get_transpose(product, rows, replacement)]
            replacement.append(editor.create_call(last, "MatMul", operands, [output]))
        editor.replace(product, [])
        editor.replace(last, replacement)


def _get_weight(editor: Editor, product: Instruction) -> Operation | ValueId:
    """Return the variable from which a product's weight was read, or else its value."""
    producer = editor.producers.get(product.inputs[1])
    return producer.op if isinstance(producer, ReadVariable) else product.inputs[1]


def _create_transpose(editor: Editor, origin: Instruction, weight: ValueId, rows: RowRange) -> Call:
    tensor = editor.table.tensors[weight]
    dtype = tensor.op.attrs["dtype"] if tensor.dtype is dtypes.resource else tensor.dtype.base_dtype
    return editor.create_call(origin, "TransposedRows", [weight], [dtype], start=rows[0], stop=rows[1])


@rewrite_pass
def transpose_shared_weights(editor: Editor) -> None:
    """In an unrolled graph, let the first product that needs a transpose compute it for all."""
    candidates = set(_find_input_gradients(editor))
    if not candidates:
        return
    products: list[Instruction] = []
    written: set[Operation] = set()
    for instruction in editor.instructions:
        written.update(instruction.traits.writes)
        if instruction in candidates and _get_weight(editor, instruction) not in written:
            products.append(instruction)
    use_counts = collections.Counter((_get_weight(editor, product), product.op.device) for product in products)
    transposes: dict[Hashable, ValueId] = {}

    def get_transpose(product: Instruction, rows: RowRange, replacement: list[Instruction]) -> ValueId:
        key = _get_weight(editor, product), rows, product.op.device
        if key not in transposes:
            replacement.append(_create_transpose(editor, product, product.inputs[1], rows))
            transposes[key] = replacement[-1].outputs[0]
        return transposes[key]

    def is_shared(product: Instruction) -> bool:
        use_count = use_counts[_get_weight(editor, product), product.op.device]
        return not product.guard and policy.should_share_transpose(use_count)

    _replace_products(editor, list(filter(is_shared, products)), get_transpose)


@rewrite_pass
def hoist_weight_transposes(editor: Editor) -> None:
    """Compute the transposes that a loop needs before it."""
    for loop in editor.find_loops():
        _hoist_from_loop(editor, loop)


def _hoist_from_loop(outer: Editor, loop: While) -> None:
    body = outer.edit_body(loop)
    invariants = {*loop.invariants, *loop.traits.reads} - set(loop.traits.writes)
    prologue: list[Instruction] = []

    def get_transpose(product: Instruction, rows: RowRange, _: list[Instruction]) -> ValueId:
        weight = _get_weight(body, product)
        if isinstance(weight, Operation):
            outputs = (outer.table.add(weight.outputs[0]),)
            prologue.append(
                ReadVariable(op=weight, outputs=outputs, guard=loop.guard, control_inputs=loop.control_inputs)
            )
            weight = outputs[0]
        prologue.append(_create_transpose(outer, loop, weight, rows))
        return prologue[-1].outputs[0]

    products = [product for product in _find_input_gradients(body) if _get_weight(body, product) in invariants]
    _replace_products(body, products, get_transpose)
    if prologue:
        outer.replace(loop, [*prologue, dataclasses.replace(loop, body=body.apply_edits())])
