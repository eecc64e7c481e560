"""The graph of k-means clustering: Lloyd's algorithm, or its mini-batch form."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.raw_ops import raw

SQUARED_EUCLIDEAN_DISTANCE, COSINE_DISTANCE = "squared_euclidean", "cosine"
RANDOM_INIT, KMEANS_PLUS_PLUS_INIT, KMC2_INIT = "random", "kmeans_plus_plus", "kmc2"
CLUSTERS_VAR_NAME = "clusters"


def _compute_squared_distances(points: Tensor, centers: Tensor) -> Tensor:
    products = ops.matmul(points, centers, transpose_b=True)
    return ops.reduce_sum(ops.square(points), 1, True) - 2 * products + ops.reduce_sum(ops.square(centers), 1)


class KMeans:
    """Builds the ops that initialize and train `num_clusters` centers on `inputs`, a matrix or a list of shards."""

    def __init__(
        self,
        inputs: Tensor | list[Tensor],
        num_clusters: int | Tensor,
        initial_clusters: Any = RANDOM_INIT,
        distance_metric: str = SQUARED_EUCLIDEAN_DISTANCE,
        use_mini_batch: bool = False,
        mini_batch_steps_per_iteration: int = 1,
        random_seed: int | None = 0,
        kmeans_plus_plus_num_retries: int = 2,
        kmc2_chain_length: int = 200,
    ) -> None:
        if isinstance(initial_clusters, str) and initial_clusters not in (RANDOM_INIT, KMEANS_PLUS_PLUS_INIT):
            error = NotImplementedError if initial_clusters == KMC2_INIT else ValueError
            raise error(f"Unsupported initial_clusters '{initial_clusters}': use 'random' or 'kmeans_plus_plus'.")
        if distance_metric not in (SQUARED_EUCLIDEAN_DISTANCE, COSINE_DISTANCE):
            raise ValueError(f"Unsupported distance_metric '{distance_metric}'.")
        self._shards = inputs if isinstance(inputs, list) else [inputs]
        self._num_clusters, self._initial_clusters = num_clusters, initial_clusters
        self._is_cosine, self._use_mini_batch = distance_metric == COSINE_DISTANCE, use_mini_batch
        self._steps_per_iteration = int(mini_batch_steps_per_iteration) if use_mini_batch else 1
        self._random_seed, self._retry_count = random_seed, kmeans_plus_plus_num_retries

    def _normalize(self, rows: Any) -> Tensor:
        return nn.l2_normalize(rows, 1) if self._is_cosine else rows

    def _choose_centers(self, count: Tensor) -> Tensor:
        """Return at most `count` more initial centers."""
        if callable(self._initial_clusters):
            return self._initial_clusters(self._shards, count)
        if not isinstance(self._initial_clusters, str):
            return ops.convert_to_tensor(self._initial_clusters)
        if self._initial_clusters == KMEANS_PLUS_PLUS_INIT:
            arguments = ops.cast(count, dtypes.int64), self._random_seed or 0, self._retry_count
            return raw.KmeansPlusPlusInitialization(self._normalize(self._shards[0]), *arguments)
        points = ops.concat(self._shards, 0)
        size = ops.shape(points)[0]

        def sample_points() -> Tensor:
            indices = ops.random_uniform([count], 0, ops.cast(size, dtypes.int64), dtypes.int64, self._random_seed)
            return ops.gather(points, indices)

        return ops.cond(size <= count, lambda: points, sample_points)

    def _build_initializer(self, cluster_count: Tensor, variables: list[Any], is_initialized: Any) -> Operation:
        """Return an op that appends centers to `variables`. It must be repeated if a batch has too few points."""
        selected_count = ops.shape(variables[0])[0]

        def append_centers() -> Operation:
            added = self._normalize(self._choose_centers(cluster_count - selected_count))
            centers = ops.concat([ops.reshape(variables[0], [-1, ops.shape(added)[1]]), added], 0)
            assignments = [ops.assign(variable, centers, validate_shape=False) for variable in variables]
            return ops.group(assignments, is_initialized.assign(ops.equal(ops.shape(centers)[0], cluster_count)))

        return ops.cond(selected_count < cluster_count, append_centers, ops.no_op)

    def _build_synchronization(self, centers: Any, accumulated: Any, countdown: Any, counts: Any) -> Operation:
        """Return an op that publishes the `accumulated` centers once in `mini_batch_steps_per_iteration` runs."""

        def publish_centers() -> Operation:
            return ops.group(
                countdown.assign(self._steps_per_iteration - 1),
                centers.assign(self._normalize(accumulated)),
                counts.assign(ops.zeros_like(counts)),
            )

        return ops.cond(countdown <= 0, publish_centers, lambda: countdown.assign_sub(1).op)

    def training_graph(self) -> tuple[tuple[Tensor, ...], tuple[Tensor, ...], tuple[Tensor, ...], Any, Operation, Any]:
        """Return, per shard, all distances, the nearest center and the distance to it; and then the variable that
        says whether the centers are initialized, the op that initializes them, and the training op.
        """
        is_sampled = isinstance(self._initial_clusters, str) or callable(self._initial_clusters)
        cluster_count = ops.to_int32(self._num_clusters if is_sampled else ops.shape(self._initial_clusters)[0])
        empty = ops.constant([], dtypes.float32)
        centers = accumulated = ops.Variable(empty, name=CLUSTERS_VAR_NAME, validate_shape=False)
        is_initialized, prerequisites = ops.Variable(False, name="initialized"), []
        if self._steps_per_iteration > 1:
            accumulated = ops.Variable(empty, name="clusters_updated", validate_shape=False)
            countdown = ops.Variable(self._steps_per_iteration, dtype=dtypes.int64, name="update_in_steps")
            total_counts = ops.Variable(ops.zeros([cluster_count], dtypes.int64))
        elif self._use_mini_batch:
            total_counts = ops.Variable(ops.ones([cluster_count], dtypes.int64))
        initializer = self._build_initializer(
            cluster_count, list(dict.fromkeys([centers, accumulated])), is_initialized
        )

        shards, current = [self._normalize(shard) for shard in self._shards], self._normalize(centers)
        # Between unit vectors, the cosine distance is half of the squared Euclidean distance.
        distances = tuple(_compute_squared_distances(shard, current) / (1 + self._is_cosine) for shard in shards)
        nearest = tuple(ops.argmin(each, 1) for each in distances)
        scores = tuple(ops.reduce_min(each, 1) for each in distances)

        points, assignments = ops.concat(shards, 0), ops.concat(nearest, 0)
        sums = ops.unsorted_segment_sum(points, assignments, cluster_count)
        counts = ops.unsorted_segment_sum(ops.ones_like(assignments), assignments, cluster_count)
        weights = ops.to_float(counts)[:, None]
        if not self._use_mini_batch:
            training_op = ops.assign(centers, self._normalize(sums / (weights + 1e-6)))
            return distances, nearest, scores, is_initialized, initializer, training_op
        if self._steps_per_iteration > 1:
            with control_dependencies([sums]):
                prerequisites = [self._build_synchronization(centers, accumulated, countdown, total_counts)]
        with control_dependencies(prerequisites):
            totals = ops.to_float(total_counts.assign_add(counts))[:, None]
            training_op = accumulated.assign_add(ops.div_no_nan(sums - weights * accumulated.read_value(), totals)).op
        return distances, nearest, scores, is_initialized, initializer, training_op
