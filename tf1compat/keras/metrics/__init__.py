"""`tf.keras.metrics`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.keras.losses import (
        KLD,
        MAE,
        MAPE,
        MSE,
        MSLE,
        binary_crossentropy,
        categorical_crossentropy,
        categorical_hinge,
        cosine,
        cosine_proximity,
        cosine_similarity,
        hinge,
        kld,
        kullback_leibler_divergence,
        logcosh,
        mae,
        mape,
        mean_absolute_error,
        mean_absolute_percentage_error,
        mean_squared_error,
        mean_squared_logarithmic_error,
        mse,
        msle,
        poisson,
        sparse_categorical_crossentropy,
        squared_hinge,
    )
    from tf1compat.keras.metrics.averages import (
        Accuracy,
        BinaryAccuracy,
        BinaryCrossentropy,
        CategoricalAccuracy,
        CategoricalCrossentropy,
        CategoricalHinge,
        CosineSimilarity,
        Hinge,
        KLDivergence,
        LogCoshError,
        MeanAbsoluteError,
        MeanAbsolutePercentageError,
        MeanRelativeError,
        MeanSquaredError,
        MeanSquaredLogarithmicError,
        MeanTensor,
        Poisson,
        RootMeanSquaredError,
        SparseCategoricalAccuracy,
        SparseCategoricalCrossentropy,
        SparseTopKCategoricalAccuracy,
        SquaredHinge,
        TopKCategoricalAccuracy,
    )
    from tf1compat.keras.metrics.base import Mean, MeanMetricWrapper, Metric, Sum, deserialize, get, serialize
    from tf1compat.keras.metrics.confusion import (
        AUC,
        FalseNegatives,
        FalsePositives,
        MeanIoU,
        Precision,
        Recall,
        SensitivityAtSpecificity,
        SpecificityAtSensitivity,
        TrueNegatives,
        TruePositives,
    )
    from tf1compat.keras.metrics.functions import (
        accuracy,
        binary_accuracy,
        categorical_accuracy,
        sparse_categorical_accuracy,
        sparse_top_k_categorical_accuracy,
        top_k_categorical_accuracy,
    )

__getattr__, __dir__ = lazy(__name__)
