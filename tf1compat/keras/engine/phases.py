"""Choosing between training and inference, while building where the flag is known by then."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.nodes import Tensor


def known_flag(pred: Any) -> bool | None:
    """Return the value of a flag, or None if only a run can tell."""
    if isinstance(pred, Tensor):
        value = constant_value(pred)
        return None if value is None else bool(value)
    if isinstance(pred, ops.Variable):
        return None
    if isinstance(pred, int | np.integer | np.bool_) and pred in (0, 1):
        return bool(pred)
    raise TypeError(f"A flag such as `training` must be a bool, 0, 1, a Tensor or a Variable, not {pred!r}.")


def smart_cond(pred: Any, true_fn: Any = None, false_fn: Any = None, name: str | None = None) -> Any:
    """Like `tf.cond`, but build only one branch when `pred` is already known."""
    if not (callable(true_fn) and callable(false_fn)):
        raise TypeError("true_fn and false_fn must both be callable.")
    known = known_flag(pred)
    if known is None:
        pred = pred if pred.dtype.is_bool else ops.cast(pred, dtypes.bool)
        return ops.cond(pred, true_fn, false_fn, name=name)
    return true_fn() if known else false_fn()
