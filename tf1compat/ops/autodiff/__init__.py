"""Top-level names for gradients."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.autodiff.backprop import AggregationMethod, UnconnectedGradients, gradients
    from tf1compat.ops.autodiff.derived import custom_gradient, grad_pass_through, hessians, recompute_grad
    from tf1compat.ops.autodiff.gradient_tape import GradientTape
    from tf1compat.ops.autodiff.registry import (
        NotDifferentiable,
        RegisterGradient,
    )
    from tf1compat.ops.autodiff.registry import NotDifferentiable as NoGradient
    from tf1compat.ops.autodiff.registry import NotDifferentiable as no_gradient

__getattr__, __dir__ = lazy(__name__)
