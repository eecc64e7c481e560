"""`tf.contrib.factorization`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.factorization.factorization_ops import WALSModel
    from tf1compat.estimator.experimental.clustering_ops import (
        COSINE_DISTANCE,
        KMC2_INIT,
        KMEANS_PLUS_PLUS_INIT,
        RANDOM_INIT,
        SQUARED_EUCLIDEAN_DISTANCE,
        KMeans,
    )
    from tf1compat.estimator.experimental.kmeans import KMeansClustering

__getattr__, __dir__ = lazy(__name__)
