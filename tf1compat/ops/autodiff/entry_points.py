"""TF's module `tensorflow.python.ops.gradients`.

Optimizers and Keras look up `gradients` here on each call, as TF's do, so a program can replace it.
"""

from tf1compat.ops.autodiff.backprop import AggregationMethod, UnconnectedGradients, gradients
from tf1compat.ops.autodiff.derived import custom_gradient, hessians
from tf1compat.ops.autodiff.gradient_tape import GradientTape

__all__ = ["AggregationMethod", "GradientTape", "UnconnectedGradients", "custom_gradient", "gradients", "hessians"]
