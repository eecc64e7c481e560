"""`tf.contrib.losses`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.losses import metric_learning
    from tf1compat.contrib.losses.early import (
        absolute_difference,
        add_loss,
        compute_weighted_loss,
        cosine_distance,
        get_total_loss,
        hinge_loss,
        log_loss,
        mean_pairwise_squared_error,
        mean_squared_error,
        sigmoid_cross_entropy,
        softmax_cross_entropy,
        sparse_softmax_cross_entropy,
    )
    from tf1compat.losses import get_losses, get_regularization_losses

__getattr__, __dir__ = lazy(__name__)
