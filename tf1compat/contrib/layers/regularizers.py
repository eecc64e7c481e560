"""Penalties on weights."""

import numbers
from collections.abc import Callable
from typing import Any

from tf1compat import nn, ops
from tf1compat.graph.defaults import GraphKeys, add_to_collection, get_collection, name_scope
from tf1compat.graph.nodes import Tensor

Regularizer = Callable[..., Tensor | None]


def _scaled(measure: Callable[[Any], Tensor], scale: Any, scope: str | None, default_name: str) -> Regularizer:
    if isinstance(scale, numbers.Integral) or (isinstance(scale, numbers.Real) and scale < 0):
        raise ValueError(f"A regularizer's scale must be a float that is not negative, not {scale!r}.")
    if isinstance(scale, numbers.Real) and scale == 0:
        return ops.no_regularizer

    def penalty(weights: Any, name: str | None = None) -> Tensor:
        with name_scope(scope, default_name, [weights]) as name:
            factor = ops.convert_to_tensor(scale, weights.dtype.base_dtype, name="scale")
            return ops.multiply(factor, measure(weights), name=name)

    return penalty


def l1_regularizer(scale: Any, scope: str | None = None) -> Regularizer:
    """Return the penalty of `scale` times the sum of magnitudes."""
    return _scaled(lambda weights: ops.reduce_sum(ops.abs(weights)), scale, scope, "l1_regularizer")


def l2_regularizer(scale: Any, scope: str | None = None) -> Regularizer:
    """Return the penalty of `scale` times half the sum of squares."""
    return _scaled(nn.l2_loss, scale, scope, "l2_regularizer")


def l1_l2_regularizer(scale_l1: Any = 1.0, scale_l2: Any = 1.0, scope: str | None = None) -> Regularizer | None:
    """Return the sum of the L1 and L2 penalties."""
    scope = scope or "l1_l2_regularizer"
    if scale_l1 == 0 or scale_l2 == 0:
        return l2_regularizer(scale_l2, scope) if scale_l1 == 0 else l1_regularizer(scale_l1, scope)
    return sum_regularizer([l1_regularizer(scale_l1), l2_regularizer(scale_l2)], scope)


def sum_regularizer(regularizer_list: Any, scope: str | None = None) -> Regularizer | None:
    """Return the sum of several penalties."""
    regularizers = [regularizer for regularizer in regularizer_list if regularizer is not None]

    def penalty(weights: Any) -> Tensor | None:
        with name_scope(scope, "sum_regularizer", [weights]) as name:
            terms = [term for regularizer in regularizers if (term := regularizer(weights)) is not None]
            return ops.add_n(terms, name=name) if terms else None

    return penalty if regularizers else None


def apply_regularization(regularizer: Regularizer, weights_list: Any = None) -> Tensor:
    """Return and collect the total penalty on some weights, by default the collection WEIGHTS."""
    weights_list = weights_list or get_collection(GraphKeys.WEIGHTS)
    if not weights_list:
        raise ValueError("apply_regularization found no weights: pass weights_list.")
    with name_scope("get_regularization_penalty", values=weights_list) as scope:
        terms = [ops.constant(0.0) if term is None else term for term in [regularizer(w) for w in weights_list]]
        if any(term.shape.ndims != 0 for term in terms):
            raise ValueError("A regularizer must return a scalar.")
        total = ops.add_n(terms, name=scope)
    add_to_collection(GraphKeys.REGULARIZATION_LOSSES, total)
    return total
