"""`tf.contrib.metrics`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.metrics.exact_curves import streaming_dynamic_auc
    from tf1compat.contrib.metrics.statistics import (
        accuracy,
        aggregate_metric_map,
        aggregate_metrics,
        cohen_kappa,
        count,
        f1_score,
        precision_at_recall,
        recall_at_precision,
        streaming_concat,
        streaming_covariance,
        streaming_curve_points,
        streaming_pearson_correlation,
    )
    from tf1compat.contrib.metrics.streaming import (
        sparse_recall_at_top_k,
        streaming_accuracy,
        streaming_auc,
        streaming_false_negative_rate,
        streaming_false_negative_rate_at_thresholds,
        streaming_false_negatives,
        streaming_false_negatives_at_thresholds,
        streaming_false_positive_rate,
        streaming_false_positive_rate_at_thresholds,
        streaming_false_positives,
        streaming_false_positives_at_thresholds,
        streaming_mean_absolute_error,
        streaming_mean_cosine_distance,
        streaming_mean_iou,
        streaming_mean_relative_error,
        streaming_mean_squared_error,
        streaming_precision,
        streaming_precision_at_thresholds,
        streaming_recall,
        streaming_recall_at_k,
        streaming_recall_at_thresholds,
        streaming_root_mean_squared_error,
        streaming_sensitivity_at_specificity,
        streaming_sparse_average_precision_at_k,
        streaming_sparse_average_precision_at_top_k,
        streaming_sparse_precision_at_k,
        streaming_sparse_precision_at_top_k,
        streaming_sparse_recall_at_k,
        streaming_specificity_at_sensitivity,
        streaming_true_negatives,
        streaming_true_negatives_at_thresholds,
        streaming_true_positives,
        streaming_true_positives_at_thresholds,
    )
    from tf1compat.metrics import mean as streaming_mean
    from tf1compat.metrics import mean_tensor as streaming_mean_tensor
    from tf1compat.metrics import percentage_below as streaming_percentage_less
    from tf1compat.ops import confusion_matrix
    from tf1compat.sets import set_difference, set_intersection, set_size, set_union

__getattr__, __dir__ = lazy(__name__)
