"""`tf.contrib.training`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.training.bucketing import bucket, bucket_by_sequence_length
    from tf1compat.contrib.training.evaluating import SummaryAtEndHook, evaluate_repeatedly
    from tf1compat.contrib.training.hyperparameters import HParams, parse_values
    from tf1compat.contrib.training.resampling import (
        rejection_sample,
        resample_at_rate,
        stratified_sample,
        weighted_resample,
    )
    from tf1compat.contrib.training.updating import (
        add_gradients_summaries,
        clip_gradient_norms,
        clip_gradient_norms_fn,
        create_train_op,
        multiply_gradients,
        train,
    )
    from tf1compat.train.cluster.device_setting import GreedyLoadBalancingStrategy, byte_size_load_fn
    from tf1compat.train.feeding.runners import FeedingQueueRunner
    from tf1compat.train.loops.evaluation import StopAfterNEvalsHook, evaluate_once, get_or_create_eval_step
    from tf1compat.train.saving.checkpoint_state import checkpoints_iterator, wait_for_new_checkpoint

__getattr__, __dir__ = lazy(__name__)
