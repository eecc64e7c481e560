"""The gradient of `x * factor + (offset - mean * factor)`, the form that `tf.nn.batch_normalization` builds.

Node by node, the gradient of `factor` is `sum(g * x) - mean * sum(g)`. Where `x` has a large mean, those terms cancel,
and what remains depends on the order of summation, which differs by tier. This computes `sum(g * (x - mean))`.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from tf1compat import ops
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.autodiff.rules import has_builtin_gradient
from tf1compat.ops.autodiff.vjp_nodes import build_vjp


class Normalization(NamedTuple):
    """The nodes of one normalization."""

    add: Operation
    scale_input: Operation  # x * factor
    subtract: Operation | None  # offset - mean * factor; without an offset, the mean is negated instead
    scale_mean: Operation

    @property
    def intermediates(self) -> list[Operation]:
        return [op for op in self[1:] if op]

    def build_gradients(self, gradient: Any, relevant: Collection[Tensor]) -> list[tuple[Tensor, Any]]:
        """Return each relevant operand with its gradient, given the `gradient` of the result."""
        (x, factor), (mean, _) = self.scale_input.inputs, self.scale_mean.inputs
        gradient = ops.convert_to_tensor(gradient)
        pairs = []
        if factor in relevant:
            centered = x - mean if self.subtract else x + mean
            pairs.append((factor, build_vjp(self.scale_input, [gradient], [1], [centered, factor])[1]))
        if x in relevant:
            pairs.append((x, build_vjp(self.scale_input, [gradient], [0])[0]))
        shift_gradient = build_vjp(self.add, [gradient], [1])[1]
        if self.subtract:
            offset_gradient, shift_gradient = build_vjp(self.subtract, [shift_gradient], [0, 1])
            pairs.append((self.subtract.inputs[0], offset_gradient))
        if mean in relevant:
            pairs.append((mean, build_vjp(self.scale_mean, [shift_gradient], [0])[0]))
        return [pair for pair in pairs if pair[0] in relevant]


def match_normalization(op: Operation) -> Normalization | None:
    """Return the normalization whose last node is `op`, if there is one."""
    if op.type not in ("Add", "AddV2") or not op.outputs[0].dtype.is_floating or not has_builtin_gradient(op):
        return None
    scale_input, shift = (tensor.op for tensor in op.inputs)
    subtract = shift if shift.type == "Sub" else None
    scale_mean = shift.inputs[1].op if subtract else shift
    if not (scale_input.type == scale_mean.type == "Mul" and scale_input.inputs[1] is scale_mean.inputs[1]):
        return None
    return Normalization(op, scale_input, subtract, scale_mean)
