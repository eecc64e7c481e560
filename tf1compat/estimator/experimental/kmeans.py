"""The k-means Estimator."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tf1compat import feature_column, metrics, ops, summary, train
from tf1compat.estimator.base import Estimator
from tf1compat.estimator.configuration import RunConfig
from tf1compat.estimator.experimental import clustering_ops
from tf1compat.estimator.export.outputs import PredictOutput
from tf1compat.estimator.specs import EstimatorSpec
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.core.routing import with_dependencies
from tf1compat.runtime.session import Session


class _InitializationHook(train.SessionRunHook):
    """Runs the initializer of the centers on the chief until all are chosen. Other tasks wait for that."""

    def __init__(self, initializer: Operation, is_initialized: Tensor, is_chief: bool) -> None:
        self._initializer, self._is_initialized, self._is_chief = initializer, is_initialized, is_chief

    def after_create_session(self, session: Session, coord: train.Coordinator) -> None:
        while not session.run(self._is_initialized):
            if self._is_chief:
                session.run(self._initializer)
            else:
                time.sleep(1)


class _ConvergenceHook(train.SessionRunHook):
    """Stops training when the relative change of the loss is below `tolerance`."""

    def __init__(self, loss: Tensor, tolerance: float) -> None:
        self._loss, self._tolerance, self._previous_loss = loss, tolerance, 0.0

    def before_run(self, run_context: train.SessionRunContext) -> train.SessionRunArgs:
        return train.SessionRunArgs(self._loss)

    def after_run(self, run_context: train.SessionRunContext, run_values: train.SessionRunValues) -> None:
        previous, self._previous_loss = self._previous_loss, run_values.results
        if previous and abs(run_values.results - previous) / (1 + abs(previous)) < self._tolerance:
            run_context.request_stop()


class KMeansClustering(Estimator):
    """Clusters the rows of a matrix, of a dict of matrices, or of `feature_columns`."""

    SQUARED_EUCLIDEAN_DISTANCE = clustering_ops.SQUARED_EUCLIDEAN_DISTANCE
    COSINE_DISTANCE = clustering_ops.COSINE_DISTANCE
    RANDOM_INIT, KMEANS_PLUS_PLUS_INIT = clustering_ops.RANDOM_INIT, clustering_ops.KMEANS_PLUS_PLUS_INIT
    SCORE, CLUSTER_INDEX, ALL_DISTANCES = "score", "cluster_index", "all_distances"
    CLUSTER_CENTERS_VAR_NAME = clustering_ops.CLUSTERS_VAR_NAME

    def __init__(
        self,
        num_clusters: int,
        model_dir: str | None = None,
        initial_clusters: Any = RANDOM_INIT,
        distance_metric: str = SQUARED_EUCLIDEAN_DISTANCE,
        random_seed: int | None = 0,
        use_mini_batch: bool = True,
        mini_batch_steps_per_iteration: int = 1,
        kmeans_plus_plus_num_retries: int = 2,
        relative_tolerance: float | None = None,
        config: RunConfig | None = None,
        feature_columns: list[Any] | None = None,
    ) -> None:
        def build_model(features: Any, mode: str, config: RunConfig) -> EstimatorSpec:
            if isinstance(features, dict) and feature_columns:
                features = feature_column.input_layer(features, feature_columns)
            elif isinstance(features, dict):
                features = ops.concat([features[key] for key in sorted(features)], 1)
            options = use_mini_batch, mini_batch_steps_per_iteration, random_seed, kmeans_plus_plus_num_retries
            model = clustering_ops.KMeans(features, num_clusters, initial_clusters, distance_metric, *options)
            distances, nearest, scores, is_initialized, initializer, update = model.training_graph()
            loss = ops.reduce_sum(scores)
            summary.scalar("loss/raw", loss)
            hooks: list[train.SessionRunHook] = [_InitializationHook(initializer, is_initialized, config.is_chief)]
            if relative_tolerance is not None:
                hooks.append(_ConvergenceHook(loss, relative_tolerance))
            predictions = {self.ALL_DISTANCES: distances[0], self.CLUSTER_INDEX: nearest[0]}
            exported = predictions | {"serving_default": nearest[0]}
            return EstimatorSpec(
                mode,
                predictions,
                loss,
                with_dependencies([update, ops.assign_add(train.get_global_step(), 1)], loss),
                {self.SCORE: metrics.mean(loss)},
                {key: PredictOutput(value) for key, value in exported.items()},
                training_hooks=hooks,
            )

        super().__init__(build_model, model_dir, config)

    def predict_cluster_index(self, input_fn: Callable[[], Any]) -> Iterator[np.int64]:
        """Yield the index of each point's nearest center."""
        return (row[self.CLUSTER_INDEX] for row in self.predict(input_fn, [self.CLUSTER_INDEX]))

    def transform(self, input_fn: Callable[[], Any]) -> Iterator[np.ndarray]:
        """Yield each point's distances to all centers."""
        return (row[self.ALL_DISTANCES] for row in self.predict(input_fn, [self.ALL_DISTANCES]))

    def score(self, input_fn: Callable[[], Any]) -> np.float32:
        """Return the sum of the distances from one batch of points to their nearest centers."""
        return self.evaluate(input_fn, steps=1)[self.SCORE]

    def cluster_centers(self) -> np.ndarray:
        """Return the centers in the newest checkpoint."""
        return self.get_variable_value(self.CLUSTER_CENTERS_VAR_NAME)


class KMeans(KMeansClustering):
    """`tf.estimator.experimental.KMeans`, which calls its random seed `seed`."""

    def __init__(
        self,
        num_clusters: int,
        model_dir: str | None = None,
        initial_clusters: Any = clustering_ops.RANDOM_INIT,
        distance_metric: str = clustering_ops.SQUARED_EUCLIDEAN_DISTANCE,
        seed: int | None = None,
        *args: Any,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_clusters, model_dir, initial_clusters, distance_metric, seed, *args, **kwargs)
