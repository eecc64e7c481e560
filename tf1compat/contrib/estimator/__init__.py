"""`tf.contrib.estimator`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.estimator.heads import (
        binary_classification_head,
        logistic_regression_head,
        multi_class_head,
        poisson_regression_head,
        regression_head,
    )
    from tf1compat.contrib.estimator.towers import TowerOptimizer, replicate_model_fn
    from tf1compat.estimator.experimental import *
    from tf1compat.estimator.extending import add_metrics, clip_gradients_by_norm, forward_features

__getattr__, __dir__ = lazy(__name__)
