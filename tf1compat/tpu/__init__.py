"""`tf.tpu`, for programs that import it and run without a TPU."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.estimator.tpu.without_tpu import CrossShardOptimizer
    from tf1compat.tpu.host_functions import bfloat16_scope, core, outside_compilation
    from tf1compat.tpu.unsupported import (
        batch_parallel,
        cross_replica_sum,
        initialize_system,
        replicate,
        rewrite,
        shard,
        shutdown_system,
    )

__getattr__, __dir__ = lazy(__name__)
