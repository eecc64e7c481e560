"""`contrib.learn`'s interface to k-means clustering."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.contrib.learn.fitting import Estimator, gathered
from tf1compat.estimator.experimental import kmeans
from tf1compat.estimator.specs import EstimatorSpec

_Core = kmeans.KMeansClustering


class KMeansClustering(Estimator):
    """Clusters the rows of a matrix, with `fit` and the other methods of `contrib.learn`."""

    SQUARED_EUCLIDEAN_DISTANCE, COSINE_DISTANCE = _Core.SQUARED_EUCLIDEAN_DISTANCE, _Core.COSINE_DISTANCE
    RANDOM_INIT, KMEANS_PLUS_PLUS_INIT = _Core.RANDOM_INIT, _Core.KMEANS_PLUS_PLUS_INIT
    SCORES, CLUSTER_IDX, CLUSTERS, ALL_SCORES = "scores", "cluster_idx", "clusters", "all_scores"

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
        config: Any = None,
    ) -> None:
        options = use_mini_batch, mini_batch_steps_per_iteration, kmeans_plus_plus_num_retries, relative_tolerance
        core = _Core(num_clusters, model_dir, initial_clusters, distance_metric, random_seed, *options, config)

        def build_model(features: Any, labels: None, mode: str, config: Any) -> EstimatorSpec:
            spec = core.model_fn(features, None, mode, config)
            predictions = {
                self.ALL_SCORES: spec.predictions[core.ALL_DISTANCES],
                self.CLUSTER_IDX: spec.predictions[core.CLUSTER_INDEX],
            }
            metrics = {self.SCORES: spec.eval_metric_ops[core.SCORE]}
            return spec._replace(predictions=predictions, eval_metric_ops=metrics)

        super().__init__(build_model, core.model_dir, config)

    def predict_cluster_idx(self, input_fn: Callable[[], Any] | None = None) -> Any:
        """Yield the index of each point's nearest center."""
        return (row[self.CLUSTER_IDX] for row in self.predict(input_fn=input_fn, outputs=[self.CLUSTER_IDX]))

    def transform(self, input_fn: Callable[[], Any] | None = None, as_iterable: bool = False) -> Any:
        """Return each point's distances to all centers."""
        batches = self._batches(None, input_fn, None, [self.ALL_SCORES])
        return gathered((batch[self.ALL_SCORES] for batch in batches), as_iterable)

    def score(self, input_fn: Callable[[], Any] | None = None, steps: int | None = None) -> np.float32:
        """Return the sum of the distances from a batch of points to their nearest centers."""
        return self.evaluate(input_fn=input_fn, steps=steps)[self.SCORES]

    def clusters(self) -> np.ndarray:
        """Return the centers in the newest checkpoint."""
        return self.get_variable_value(self.CLUSTERS)
