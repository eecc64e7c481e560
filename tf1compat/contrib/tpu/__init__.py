"""`tf.contrib.tpu`, for programs that run with `use_tpu=False`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.estimator.tpu import *
    from tf1compat.tpu import *
    from tf1compat.tpu.host_functions import get_tpu_context, repeat, tpu_shard_context, while_loop
    from tf1compat.tpu.unsupported import (
        DeviceAssignment,
        InfeedQueue,
        Topology,
        device_assignment,
        infeed_dequeue,
        infeed_dequeue_tuple,
        infeed_enqueue,
        infeed_enqueue_tuple,
        keras_to_tpu_model,
        outfeed_dequeue,
        outfeed_dequeue_tuple,
        outfeed_enqueue,
        outfeed_enqueue_tuple,
    )
    from tf1compat.train import CheckpointSaverHook as AsyncCheckpointSaverHook

__getattr__, __dir__ = lazy(__name__)
