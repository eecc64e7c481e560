"""`tf.train.experimental`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.train.experimental.loss_scale import DynamicLossScale, FixedLossScale, LossScale
    from tf1compat.train.experimental.loss_scale_optimizer import (
        MixedPrecisionLossScaleOptimizer,
        disable_mixed_precision_graph_rewrite,
        enable_mixed_precision_graph_rewrite,
    )

__getattr__, __dir__ = lazy(__name__)
