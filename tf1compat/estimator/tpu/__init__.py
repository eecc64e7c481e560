"""`tf.estimator.tpu`, for programs that run with `use_tpu=False`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.estimator.tpu.without_tpu import (
        InputPipelineConfig,
        RunConfig,
        TPUConfig,
        TPUEstimator,
        TPUEstimatorSpec,
    )

__getattr__, __dir__ = lazy(__name__)
