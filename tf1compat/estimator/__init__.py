"""`tf.estimator`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.estimator import experimental, export, inputs, tpu
    from tf1compat.estimator.base import Estimator, WarmStartSettings
    from tf1compat.estimator.canned import (
        BaselineClassifier,
        BaselineRegressor,
        DNNClassifier,
        DNNLinearCombinedClassifier,
        DNNLinearCombinedRegressor,
        DNNRegressor,
        LinearClassifier,
        LinearRegressor,
        classifier_parse_example_spec,
        regressor_parse_example_spec,
    )
    from tf1compat.estimator.configuration import RunConfig
    from tf1compat.estimator.exporters import BestExporter, Exporter, FinalExporter, LatestExporter
    from tf1compat.estimator.extending import add_metrics
    from tf1compat.estimator.headed import BaselineEstimator, DNNEstimator, DNNLinearCombinedEstimator, LinearEstimator
    from tf1compat.estimator.heads import (
        BinaryClassHead,
        Head,
        LogisticRegressionHead,
        MultiClassHead,
        PoissonRegressionHead,
    )
    from tf1compat.estimator.heads import Regression as RegressionHead
    from tf1compat.estimator.specs import EstimatorSpec, ModeKeys
    from tf1compat.estimator.tasks import EvalSpec, TrainSpec, train_and_evaluate
    from tf1compat.train import (
        CheckpointSaverHook,
        CheckpointSaverListener,
        FeedFnHook,
        FinalOpsHook,
        GlobalStepWaiterHook,
        LoggingTensorHook,
        NanLossDuringTrainingError,
        NanTensorHook,
        ProfilerHook,
        SecondOrStepTimer,
        SessionRunArgs,
        SessionRunContext,
        SessionRunHook,
        SessionRunValues,
        StepCounterHook,
        StopAtStepHook,
        SummarySaverHook,
        VocabInfo,
    )

__getattr__, __dir__ = lazy(__name__)
