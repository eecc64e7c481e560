"""`tf.contrib.opt`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.opt.adaptive import (
        AdaMaxOptimizer,
        AdamGSOptimizer,
        AddSignOptimizer,
        LARSOptimizer,
        LazyAdamGSOptimizer,
        LazyAdamOptimizer,
        NadamOptimizer,
        PowerSignOptimizer,
    )
    from tf1compat.contrib.opt.conditional import (
        DropStaleGradientOptimizer,
        MultitaskOptimizerWrapper,
        RegAdagradOptimizer,
    )
    from tf1compat.contrib.opt.external import ExternalOptimizerInterface, ScipyOptimizerInterface
    from tf1compat.contrib.opt.weight_decay import (
        AdamWOptimizer,
        DecoupledWeightDecayExtension,
        MomentumWOptimizer,
        extend_with_decoupled_weight_decay,
    )
    from tf1compat.contrib.opt.wrappers import (
        MovingAverageOptimizer,
        VariableClippingOptimizer,
        clip_gradients_by_global_norm,
    )

__getattr__, __dir__ = lazy(__name__)
