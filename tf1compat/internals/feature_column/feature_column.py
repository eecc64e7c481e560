"""The private names by which programs evaluate feature columns one at a time, and define their own."""

from typing import Any

from tf1compat.feature_column import categorical, columns, encodings, models, numeric
from tf1compat.graph.defaults import name_scope

_LazyBuilder, _FeatureColumn = columns.Features, columns.FeatureColumn
_DenseColumn, _CategoricalColumn = columns.DenseColumn, columns.CategoricalColumn

_NumericColumn, _numeric_column = numeric.NumericColumn, numeric.numeric_column
_BucketizedColumn, _bucketized_column = numeric.BucketizedColumn, numeric.bucketized_column
_EmbeddingColumn, _embedding_column = encodings.EmbeddingColumn, encodings.embedding_column
_IndicatorColumn, _indicator_column = encodings.IndicatorColumn, encodings.indicator_column
_SharedEmbeddingColumn = encodings.SharedEmbeddingColumn
_CrossedColumn, _crossed_column = categorical.CrossedColumn, categorical.crossed_column
_HashedCategoricalColumn = categorical.HashedCategoricalColumn
_IdentityCategoricalColumn = categorical.IdentityCategoricalColumn
_SequenceCategoricalColumn = categorical.SequenceCategoricalColumn
_VocabularyFileCategoricalColumn = categorical.VocabularyFileCategoricalColumn
_VocabularyListCategoricalColumn = categorical.VocabularyListCategoricalColumn
_WeightedCategoricalColumn = categorical.WeightedCategoricalColumn
_categorical_column_with_hash_bucket = categorical.categorical_column_with_hash_bucket
_categorical_column_with_identity = categorical.categorical_column_with_identity
_categorical_column_with_vocabulary_file = categorical.categorical_column_with_vocabulary_file
_categorical_column_with_vocabulary_list = categorical.categorical_column_with_vocabulary_list
_weighted_categorical_column = categorical.weighted_categorical_column


def _transform_features(features: Any, feature_columns: Any) -> dict[columns.FeatureColumn, Any]:
    """Return each column's input after the steps that have no variables."""
    inputs, outputs = columns.Features(features), {}
    with name_scope(None, "transform_features", list(features.values())):
        for column in models.sorted_columns(feature_columns):
            with name_scope(None, column.scope_name):
                outputs[column] = inputs.get(column)
    return outputs
