"""Cross-entropies of probabilities. Where those come straight from a softmax or sigmoid, its logits are used."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.keras.engine.state import epsilon


def _logits_behind(output: Any, op_type: str) -> Any:
    op = ops.convert_to_tensor(output).op
    while op.type == "Identity":
        op = op.inputs[0].op
    return op.inputs[0] if op.type == op_type else None


def _clipped(probabilities: Any) -> Any:
    return ops.clip_by_value(probabilities, epsilon(), 1 - epsilon())


def binary_crossentropy(target: Any, output: Any, from_logits: bool = False) -> Any:
    """Return each element's cross-entropy."""
    logits = output if from_logits else _logits_behind(output, "Sigmoid")
    if logits is not None:
        return nn.sigmoid_cross_entropy_with_logits(labels=target, logits=logits)
    p = _clipped(output)
    return -(target * ops.log(p + epsilon()) + (1 - target) * ops.log(1 - p + epsilon()))


def categorical_crossentropy(target: Any, output: Any, from_logits: bool = False, axis: int = -1) -> Any:
    """Return the cross-entropy of one-hot targets along `axis`."""
    logits = output if from_logits else _logits_behind(output, "Softmax")
    if logits is not None:
        return nn.softmax_cross_entropy_with_logits_v2(labels=target, logits=logits, axis=axis)
    return -ops.reduce_sum(target * ops.log(_clipped(output / ops.reduce_sum(output, axis, True))), axis)


def sparse_categorical_crossentropy(target: Any, output: Any, from_logits: bool = False, axis: int = -1) -> Any:
    """Return the cross-entropy of class numbers."""
    logits = output if from_logits else _logits_behind(output, "Softmax")
    logits = ops.log(_clipped(output)) if logits is None else ops.convert_to_tensor(logits)
    order = list(range(len(logits.shape)))
    if order[axis] != order[-1]:
        order.append(order.pop(axis))
        logits = ops.transpose(logits, order)
    labels = ops.reshape(ops.cast(target, dtypes.int64), ops.shape(logits)[:-1])
    return nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)
