"""`tf.estimator`'s heads, under their first names and with their first order of arguments."""

from typing import Any

from tf1compat.estimator import heads

_MEAN = "weighted_sum_over_batch_size"


def binary_classification_head(
    weight_column: Any = None,
    thresholds: Any = None,
    label_vocabulary: Any = None,
    loss_reduction: str = _MEAN,
    loss_fn: Any = None,
    name: str | None = None,
) -> heads.Head:
    """Return the head for two classes."""
    return heads.BinaryClassHead(**locals())


def multi_class_head(
    n_classes: int,
    weight_column: Any = None,
    label_vocabulary: Any = None,
    loss_reduction: str = _MEAN,
    loss_fn: Any = None,
    name: str | None = None,
) -> heads.Head:
    """Return the head for one of three or more classes."""
    return heads.MultiClassHead(**locals())


def regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = _MEAN,
    loss_fn: Any = None,
    inverse_link_fn: Any = None,
    name: str | None = None,
) -> heads.Head:
    """Return the head for real numbers."""
    return heads.Regression(**locals())


def logistic_regression_head(
    weight_column: Any = None, loss_reduction: str = _MEAN, name: str | None = None
) -> heads.Head:
    """Return the head for a probability."""
    return heads.LogisticRegressionHead(**locals())


def poisson_regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = _MEAN,
    compute_full_loss: bool = True,
    name: str | None = None,
) -> heads.Head:
    """Return the head for counts."""
    return heads.PoissonRegressionHead(**locals())
