"""`tf.losses`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.losses.reduction import (
        Reduction,
        add_loss,
        compute_weighted_loss,
        get_losses,
        get_regularization_loss,
        get_regularization_losses,
        get_total_loss,
    )
    from tf1compat.losses.standard import (
        absolute_difference,
        cosine_distance,
        hinge_loss,
        huber_loss,
        log_loss,
        mean_pairwise_squared_error,
        mean_squared_error,
        sigmoid_cross_entropy,
        softmax_cross_entropy,
        sparse_softmax_cross_entropy,
    )

__getattr__, __dir__ = lazy(__name__)
