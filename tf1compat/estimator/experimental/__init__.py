"""`tf.estimator.experimental`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.estimator.experimental.early_stopping import (
        make_early_stopping_hook,
        stop_if_higher_hook,
        stop_if_lower_hook,
        stop_if_no_decrease_hook,
        stop_if_no_increase_hook,
    )
    from tf1compat.estimator.experimental.kmeans import KMeans

__getattr__, __dir__ = lazy(__name__)
