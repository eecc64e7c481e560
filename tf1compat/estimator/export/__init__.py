"""`tf.estimator.export`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.estimator.export.outputs import ClassificationOutput, ExportOutput, PredictOutput, RegressionOutput
    from tf1compat.estimator.export.receivers import (
        ServingInputReceiver,
        TensorServingInputReceiver,
        build_parsing_serving_input_receiver_fn,
        build_raw_serving_input_receiver_fn,
    )

__getattr__, __dir__ = lazy(__name__)
