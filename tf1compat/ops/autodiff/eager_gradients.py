"""Backpropagation over the ops that a tape recorded in eager mode."""

from collections.abc import Sequence
from typing import Any

from tf1compat.eager.recording import Tape
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.autodiff.cotangents import total
from tf1compat.ops.autodiff.rules import differentiable_inputs, input_gradients


def _select_operations(operations: Sequence[Operation], source_ids: set[int]) -> list[tuple[Operation, list[int]]]:
    """Return the ops that depend on a source, each with the indices of the inputs through which it does."""
    reached_ids, selected = set(source_ids), []
    for op in operations:
        if indices := [index for index in differentiable_inputs(op) if id(op.inputs[index]) in reached_ids]:
            selected.append((op, indices))
            reached_ids.update(map(id, op.outputs))
    return selected


def backpropagate(tape: Tape, seeds: Sequence[tuple[Tensor, Any]], sources: Sequence[Tensor]) -> list[Any]:
    """Return the gradient for each of `sources`, or None, from pairs of a target and its gradient."""
    source_ids = {id(source) for source in sources} & tape.tracked_ids
    selected = _select_operations(tape.operations, source_ids)
    if not tape.persistent:
        tape.operations = []  # Each op's tensors are then freed as soon as it has been differentiated.
    terms: dict[int, list[Any]] = {}
    for target, gradient in seeds:
        terms.setdefault(id(target), []).append(gradient)

    def sum_terms(tensor: Tensor) -> Any:
        gradient = total(tensor, terms.pop(id(tensor), ()))
        if gradient is not None and id(tensor) in source_ids:
            terms[id(tensor)] = [gradient]
        return gradient

    while selected:
        op, indices = selected.pop()
        output_gradients = [sum_terms(output) for output in op.outputs]
        if any(gradient is not None for gradient in output_gradients):
            gradients = input_gradients(op, output_gradients, indices)
            for index in indices:
                if gradients[index] is not None:
                    terms.setdefault(id(op.inputs[index]), []).append(gradients[index])
    return [sum_terms(source) if id(source) in source_ids else None for source in sources]
