"""`tf.contrib.learn`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.learn import learn_runner, monitors, preprocessing
    from tf1compat.contrib.learn.canned import (
        DNNClassifier,
        DNNLinearCombinedClassifier,
        DNNLinearCombinedRegressor,
        DNNRegressor,
        LinearClassifier,
        LinearRegressor,
        infer_real_valued_columns_from_input,
    )
    from tf1compat.contrib.learn.experiment import Experiment
    from tf1compat.contrib.learn.exporting import (
        ExportStrategy,
        InputFnOps,
        build_parsing_serving_input_fn,
        make_export_strategy,
    )
    from tf1compat.contrib.learn.fitting import (
        Estimator,
        MetricSpec,
        ModeKeys,
        ModelFnOps,
        NotFittedError,
        RunConfig,
        SKCompat,
    )
    from tf1compat.contrib.learn.graph_io import (
        infer,
        read_batch_examples,
        read_batch_features,
        read_batch_record_features,
        read_keyed_batch_examples,
        run_feeds,
        run_n,
    )
    from tf1compat.contrib.learn.kmeans import KMeansClustering
    from tf1compat.estimator import inputs as io
    from tf1compat.train import NanLossDuringTrainingError

__getattr__, __dir__ = lazy(__name__)
