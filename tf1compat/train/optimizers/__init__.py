"""Optimizers, learning rates, the global step and moving averages."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.train.optimizers.learning_rate_decay import (
        cosine_decay,
        cosine_decay_restarts,
        exponential_decay,
        inverse_time_decay,
        linear_cosine_decay,
        natural_exp_decay,
        noisy_linear_cosine_decay,
        piecewise_constant,
        polynomial_decay,
    )
    from tf1compat.train.optimizers.learning_rate_decay import piecewise_constant as piecewise_constant_decay
    from tf1compat.train.optimizers.moving_averages import ExponentialMovingAverage
    from tf1compat.train.optimizers.optimizer import Optimizer
    from tf1compat.train.optimizers.standard import (
        AdadeltaOptimizer,
        AdagradDAOptimizer,
        AdagradOptimizer,
        AdamOptimizer,
        FtrlOptimizer,
        GradientDescentOptimizer,
        MomentumOptimizer,
        ProximalAdagradOptimizer,
        ProximalGradientDescentOptimizer,
        RMSPropOptimizer,
    )
    from tf1compat.train.optimizers.training_util import (
        assert_global_step,
        create_global_step,
        get_global_step,
        get_or_create_global_step,
        global_step,
    )

__getattr__, __dir__ = lazy(__name__)
