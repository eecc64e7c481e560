"""`tf.contrib.timeseries`: the autoregressive model and its input functions."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.timeseries.autoregression import ARModel, ARRegressor
    from tf1compat.contrib.timeseries.input_pipeline import (
        CSVReader,
        FilteringResults,
        NumpyReader,
        RandomWindowInputFn,
        TrainEvalFeatures,
        WholeDatasetInputFn,
        predict_continuation_input_fn,
    )

__getattr__, __dir__ = lazy(__name__)
