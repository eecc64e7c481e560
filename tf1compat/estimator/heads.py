"""Heads: the predictions, loss and metrics that a canned Estimator makes from its logits."""

import abc
import inspect
from typing import Any

from tf1compat import losses, metrics, nn, ops, summary, train
from tf1compat.estimator.export.outputs import ClassificationOutput, PredictOutput, RegressionOutput
from tf1compat.estimator.specs import EstimatorSpec, ModeKeys
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, control_dependencies, get_collection, name_scope

_KERAS_REDUCTIONS = {"sum": losses.Reduction.SUM, "sum_over_batch_size": losses.Reduction.SUM_OVER_BATCH_SIZE}


def _columns(values: Any, width: int, role: str) -> Any:
    """Return labels or weights as a matrix with a row per example."""
    if isinstance(values, ops.SparseTensor):
        raise ValueError(f"The {role} must be dense.")
    values = ops.convert_to_tensor(values)
    if values.shape.ndims == 1:
        values = ops.expand_dims(values, -1)
    if not values.shape.is_compatible_with([None, width]):
        raise ValueError(f"The {role} must have the shape [batch, {width}], not {values.shape}: check n_classes too.")
    return ops.reshape(values, [-1, width]) if values.shape.ndims is None else values


def _mean(values: Any, weights: Any) -> Any:
    values = ops.cast(values, dtypes.float32)
    return metrics.mean(values, weights * ops.ones_like(values))


class Head(abc.ABC):
    """What an Estimator needs of a head."""

    logits_dimension: int

    @abc.abstractmethod
    def create_estimator_spec(self, features: Any, mode: str, logits: Any, *args: Any, **kwargs: Any) -> EstimatorSpec:
        """Return the model for `mode`."""


class BuiltInHead(Head):
    """What our heads share. `width` is the number of logits, and `loss_fn` replaces the head's own loss."""

    def __init__(
        self, width: int, weight_column: Any, loss_reduction: str, loss_fn: Any = None, name: str | None = None
    ) -> None:
        self._reduction = _KERAS_REDUCTIONS.get(loss_reduction, loss_reduction)
        if self._reduction not in losses.Reduction.all() or self._reduction == losses.Reduction.NONE:
            raise ValueError(f"{loss_reduction!r} is no loss_reduction that gives one number.")
        if width < 1:
            raise ValueError(f"A head needs at least one logit, not {width}.")
        self.width = self.logits_dimension = width
        self.name, self.loss_reduction = name, loss_reduction
        self._weight_column, self._loss_fn = weight_column, loss_fn

    def _predict(self, logits: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the predictions, and the export outputs other than "predict", the default one first."""
        raise NotImplementedError

    def _compare(self, labels: Any, logits: Any) -> tuple[Any, Any]:
        """Return the labels as numbers, and the loss of each."""
        raise NotImplementedError

    def _metrics(self, labels: Any, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        raise NotImplementedError

    def _weights(self, features: Any) -> Any:
        column = self._weight_column
        if column is None:
            return 1.0
        key = getattr(column, "key", column)
        if key not in features:
            raise ValueError(f"The weight column '{key}' is not among the features.")
        normalise = getattr(column, "normalizer_fn", None) or ops.convert_to_tensor
        weights = ops.cast(normalise(features[key]), dtypes.float32)
        return weights if weights.shape.ndims == 2 else _columns(weights, 1, "weights")

    def _key(self, key: str) -> str:
        return f"{key}/{self.name}" if self.name else key

    def _losses(self, features: Any, labels: Any, logits: Any) -> tuple[Any, Any]:
        if labels is None:
            raise ValueError("Training and evaluation need labels, and the input_fn gave none.")
        labels, each = self._compare(labels, logits)
        if self._loss_fn:
            more = {"features": features} if "features" in inspect.signature(self._loss_fn).parameters else {}
            each = _columns(self._loss_fn(labels=labels, logits=logits, **more), each.shape[-1].value, "losses")
        return labels, each

    def create_estimator_spec(
        self,
        features: Any,
        mode: str,
        logits: Any,
        labels: Any = None,
        optimizer: Any = None,
        trainable_variables: Any = None,
        train_op_fn: Any = None,
        update_ops: Any = None,
        regularization_losses: Any = None,
    ) -> EstimatorSpec:
        """Return the model for `mode`. Training needs a `tf.train` optimizer, or `train_op_fn(loss)`."""
        with name_scope(self.name or "head"):
            logits = _columns(logits, self.width, "logits")
            predictions, outputs = self._predict(logits)
            if mode == ModeKeys.PREDICT:
                outputs |= {"serving_default": next(iter(outputs.values())), "predict": PredictOutput(predictions)}
                return EstimatorSpec(mode, predictions, export_outputs=outputs)
            (labels, each), weights = self._losses(features, labels, logits), self._weights(features)
            loss = losses.compute_weighted_loss(each, weights, reduction=self._reduction)
            penalties = {"regularization_loss": ops.add_n(regularization_losses)} if regularization_losses else {}
            loss = sum(penalties.values(), loss)
            if mode == ModeKeys.EVAL:
                found = {"average_loss": _mean(each, weights), **self._metrics(labels, predictions, weights)}
                found |= {key: metrics.mean(value) for key, value in penalties.items()}
                return EstimatorSpec(mode, predictions, loss, eval_metric_ops={self._key(k): found[k] for k in found})
            if (optimizer is None) == (train_op_fn is None):
                raise ValueError("Training needs either an optimizer or a train_op_fn.")
            step = (
                train_op_fn(loss)
                if train_op_fn
                else optimizer.minimize(loss, train.get_global_step(), trainable_variables)
            )
            train_op = ops.group(step, *(get_collection(GraphKeys.UPDATE_OPS) if update_ops is None else update_ops))
        with name_scope(""):
            for key, value in {"loss": loss, **penalties}.items():
                summary.scalar(self._key(key), value)
            if self._reduction == losses.Reduction.SUM:
                summary.scalar(self._key("average_loss"), loss / ops.reduce_sum(weights * ops.ones_like(each)))
        return EstimatorSpec(mode, predictions, loss, train_op)


class Regression(BuiltInHead):
    """Squared error. The predictions are the logits, or `inverse_link_fn` of them."""

    def __init__(
        self,
        label_dimension: int = 1,
        weight_column: Any = None,
        loss_reduction: str = "sum_over_batch_size",
        loss_fn: Any = None,
        inverse_link_fn: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(label_dimension, weight_column, loss_reduction, loss_fn, name)
        self._link = inverse_link_fn

    def _predict(self, logits: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        found = {"predictions": self._link(logits), "logits": logits} if self._link else {"predictions": logits}
        return found, {"regression": RegressionOutput(found["predictions"])}

    def _compare(self, labels: Any, logits: Any) -> tuple[Any, Any]:
        labels = ops.cast(_columns(labels, self.width, "labels"), dtypes.float32)
        return labels, ops.squared_difference(logits, labels)

    def _metrics(self, labels: Any, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        return {"label/mean": _mean(labels, weights), "prediction/mean": _mean(predictions["predictions"], weights)}


class Classification(BuiltInHead):
    """Cross entropy: of one logit for two classes, and of a logit per class for more."""

    def __init__(
        self,
        n_classes: int,
        weight_column: Any,
        vocabulary: Any,
        loss_reduction: str,
        loss_fn: Any = None,
        name: str | None = None,
        thresholds: Any = None,
    ) -> None:
        if n_classes is None or n_classes < 2:
            raise ValueError(f"n_classes must be at least 2, not {n_classes}.")
        if vocabulary is not None and (not isinstance(vocabulary, list | tuple) or len(vocabulary) != n_classes):
            raise ValueError(f"label_vocabulary must be a list of {n_classes} strings, not {vocabulary!r}")
        super().__init__(1 if n_classes == 2 else n_classes, weight_column, loss_reduction, loss_fn, name)
        self._n_classes, self._vocabulary, self._thresholds = n_classes, vocabulary, tuple(thresholds or ())
        if not all(0 < threshold < 1 for threshold in self._thresholds):
            raise ValueError(f"The thresholds must lie between 0 and 1: {thresholds}")

    def _predict(self, logits: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        binary = self.width == 1
        scores = ops.concat([ops.zeros_like(logits), logits], -1) if binary else logits
        names = ops.constant(list(self._vocabulary or map(str, range(self._n_classes))))
        ids, rows = ops.expand_dims(ops.argmax(scores, -1), -1), [ops.shape(logits)[0], 1]
        found = {
            "logits": logits,
            **({"logistic": ops.sigmoid(logits)} if binary else {}),
            "probabilities": nn.softmax(scores),
            "class_ids": ids,
            "classes": ops.gather(names, ids),
            "all_class_ids": ops.tile(ops.range(self._n_classes)[None], rows),
            "all_classes": ops.tile(names[None], rows),
        }
        outputs = {"classification": ClassificationOutput(found["probabilities"], found["all_classes"])}
        return found, outputs | ({"regression": RegressionOutput(found["logistic"])} if binary else {})

    def _compare(self, labels: Any, logits: Any) -> tuple[Any, Any]:
        labels = _columns(labels, 1, "labels")
        if self._vocabulary:
            if labels.dtype != dtypes.string:
                raise ValueError(f"With a label_vocabulary the labels must be strings, not {labels.dtype.name}.")
            matches = ops.cast(ops.equal(labels, list(self._vocabulary)), dtypes.int64)
            labels = ops.reduce_sum(matches * list(range(1, self._n_classes + 1)), -1, keepdims=True) - 1
        if self.width == 1:
            labels = ops.cast(labels, dtypes.float32)
        elif not labels.dtype.is_integer:
            raise ValueError(f"The labels must be integers, not {labels.dtype.name}; strings need a label_vocabulary.")
        known = ops.reduce_all(ops.logical_and(labels >= 0, labels <= self._n_classes - 1))
        with control_dependencies(
            [ops.Assert(known, [f"Labels must be among the {self._n_classes} classes:", labels])]
        ):
            labels = ops.identity(labels)
        if self.width == 1:
            return labels, nn.sigmoid_cross_entropy_with_logits(labels=labels, logits=logits)
        each = nn.sparse_softmax_cross_entropy_with_logits(labels=ops.squeeze(labels, -1), logits=logits)
        return labels, ops.expand_dims(each, -1)

    def _metrics(self, labels: Any, predictions: dict[str, Any], weights: Any) -> dict[str, Any]:
        ids = predictions["class_ids"]
        found = {"accuracy": metrics.accuracy(labels, ids, weights)}
        if self.width > 1:
            return found
        chances, positives = predictions["logistic"], _mean(labels, weights)
        for threshold in self._thresholds:
            above = ops.cast(chances > threshold, dtypes.float32)
            for kind in ("accuracy", "precision", "recall"):
                found[f"{kind}/positive_threshold_{threshold:g}"] = getattr(metrics, kind)(labels, above, weights)
        return found | {
            "precision": metrics.precision(labels, ids, weights),
            "recall": metrics.recall(labels, ids, weights),
            "prediction/mean": _mean(chances, weights),
            "label/mean": positives,
            "accuracy_baseline": tuple(ops.maximum(share, 1 - share) for share in positives),
            "auc": metrics.auc(labels, chances, weights),
            "auc_precision_recall": metrics.auc(labels, chances, weights, curve="PR"),
        }


class BinaryClassHead(Classification):
    """Two classes, from one logit."""

    def __init__(
        self,
        weight_column: Any = None,
        thresholds: Any = None,
        label_vocabulary: Any = None,
        loss_reduction: str = "sum_over_batch_size",
        loss_fn: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(2, weight_column, label_vocabulary, loss_reduction, loss_fn, name, thresholds)


class MultiClassHead(Classification):
    """One of three or more classes."""

    def __init__(
        self,
        n_classes: int,
        weight_column: Any = None,
        label_vocabulary: Any = None,
        loss_reduction: str = "sum_over_batch_size",
        loss_fn: Any = None,
        name: str | None = None,
    ) -> None:
        if n_classes is None or n_classes < 3:
            raise ValueError(f"n_classes must be at least 3, not {n_classes}; two classes take a binary head.")
        super().__init__(n_classes, weight_column, label_vocabulary, loss_reduction, loss_fn, name)


def _within(labels: Any, highest: float) -> Any:
    valid = ops.reduce_all(ops.logical_and(labels >= 0, labels <= highest))
    with control_dependencies([ops.Assert(valid, [f"Labels must lie between 0 and {highest}:", labels])]):
        return ops.identity(labels)


class LogisticRegressionHead(Regression):
    """A probability, with labels between 0 and 1."""

    def __init__(
        self, weight_column: Any = None, loss_reduction: str = "sum_over_batch_size", name: str | None = None
    ) -> None:
        def loss(labels: Any, logits: Any) -> Any:
            return nn.sigmoid_cross_entropy_with_logits(labels=_within(labels, 1), logits=logits)

        super().__init__(1, weight_column, loss_reduction, loss, ops.sigmoid, name)


class PoissonRegressionHead(Regression):
    """An expected count, whose logarithm is the logit."""

    def __init__(
        self,
        label_dimension: int = 1,
        weight_column: Any = None,
        loss_reduction: str = "sum_over_batch_size",
        compute_full_loss: bool = True,
        name: str | None = None,
    ) -> None:
        def loss(labels: Any, logits: Any) -> Any:
            return nn.log_poisson_loss(_within(labels, float("inf")), logits, compute_full_loss)

        super().__init__(label_dimension, weight_column, loss_reduction, loss, ops.exp, name)
