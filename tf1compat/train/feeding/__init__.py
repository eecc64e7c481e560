"""The `tf.train` names for threads, input queues and Example messages."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.formats.messages import (
        BytesList,
        Example,
        Feature,
        FeatureList,
        FeatureLists,
        Features,
        FloatList,
        Int64List,
        SequenceExample,
    )
    from tf1compat.train.feeding.batching import (
        batch,
        batch_join,
        maybe_batch,
        maybe_batch_join,
        maybe_shuffle_batch,
        maybe_shuffle_batch_join,
        shuffle_batch,
        shuffle_batch_join,
    )
    from tf1compat.train.feeding.coordination import Coordinator, LooperThread
    from tf1compat.train.feeding.producers import (
        input_producer,
        limit_epochs,
        match_filenames_once,
        range_input_producer,
        slice_input_producer,
        string_input_producer,
    )
    from tf1compat.train.feeding.runners import QueueRunner, add_queue_runner, start_queue_runners

__getattr__, __dir__ = lazy(__name__)
