"""`tf.contrib.feature_column`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.feature_column import (
        sequence_categorical_column_with_hash_bucket,
        sequence_categorical_column_with_identity,
        sequence_categorical_column_with_vocabulary_file,
        sequence_categorical_column_with_vocabulary_list,
        sequence_numeric_column,
    )
    from tf1compat.feature_column.models import sequence_input_layer

__getattr__, __dir__ = lazy(__name__)
