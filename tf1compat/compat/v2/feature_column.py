"""`tf.compat.v2.feature_column`."""

from tf1compat import feature_column as _v1
from tf1compat.compat.v2.adapters import inherit_names, reorder_parameters

categorical_column_with_vocabulary_file = reorder_parameters(
    _v1.categorical_column_with_vocabulary_file,
    "key vocabulary_file vocabulary_size dtype default_value num_oov_buckets",
)
shared_embeddings = _v1.shared_embedding_columns


__getattr__, __dir__ = inherit_names(globals(), _v1)
