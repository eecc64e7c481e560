"""`tf.distribute`, with one replica."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib import cluster_resolver
    from tf1compat.distribute.strategies import (
        InputContext,
        MirroredStrategy,
        OneDeviceStrategy,
        ReduceOp,
        ReplicaContext,
        Strategy,
        get_replica_context,
        get_strategy,
        has_strategy,
        in_cross_replica_context,
    )
    from tf1compat.train import Server

__getattr__, __dir__ = lazy(__name__)
