"""`tf.metrics`. Each metric returns its value so far, and a tensor that takes in one more batch."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.metrics.binary import (
        false_negatives,
        false_positives,
        precision,
        recall,
        true_negatives,
        true_positives,
    )
    from tf1compat.metrics.classes import mean_iou, mean_per_class_accuracy
    from tf1compat.metrics.means import (
        accuracy,
        mean,
        mean_absolute_error,
        mean_cosine_distance,
        mean_relative_error,
        mean_squared_error,
        mean_tensor,
        percentage_below,
        root_mean_squared_error,
    )
    from tf1compat.metrics.ranking import (
        average_precision_at_k,
        precision_at_k,
        precision_at_top_k,
        recall_at_k,
        recall_at_top_k,
    )
    from tf1compat.metrics.ranking import average_precision_at_k as sparse_average_precision_at_k
    from tf1compat.metrics.ranking import precision_at_k as sparse_precision_at_k
    from tf1compat.metrics.thresholds import (
        auc,
        false_negatives_at_thresholds,
        false_positives_at_thresholds,
        precision_at_thresholds,
        recall_at_thresholds,
        sensitivity_at_specificity,
        specificity_at_sensitivity,
        true_negatives_at_thresholds,
        true_positives_at_thresholds,
    )

__getattr__, __dir__ = lazy(__name__)
