"""`tf.feature_column`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.feature_column.categorical import (
        categorical_column_with_hash_bucket,
        categorical_column_with_identity,
        categorical_column_with_vocabulary_file,
        categorical_column_with_vocabulary_list,
        crossed_column,
        sequence_categorical_column_with_hash_bucket,
        sequence_categorical_column_with_identity,
        sequence_categorical_column_with_vocabulary_file,
        sequence_categorical_column_with_vocabulary_list,
        weighted_categorical_column,
    )
    from tf1compat.feature_column.encodings import embedding_column, indicator_column, shared_embedding_columns
    from tf1compat.feature_column.models import input_layer, linear_model, make_parse_example_spec
    from tf1compat.feature_column.numeric import bucketized_column, numeric_column, sequence_numeric_column

__getattr__, __dir__ = lazy(__name__)
