# ruff: noqa: F821
F = tf.feature_column
number = F.numeric_column("x", 2, normalizer_fn=lambda x: x * 2)
ranges = F.bucketized_column(F.numeric_column("x", 2), [-1, 0.5])
word = F.categorical_column_with_vocabulary_list("word", ["a", "b", "c"])
bucketed_word = F.categorical_column_with_vocabulary_list("word", ["a", "b"], num_oov_buckets=2)
hashed = F.categorical_column_with_hash_bucket("id", 4, tf.int32)
identity = F.categorical_column_with_identity("id", 4)
token = F.categorical_column_with_hash_bucket("tokens", 4)
weighted = F.weighted_categorical_column(word, "weight")


def features(seed=None):
    tf.set_random_seed(seed)
    return {
        "x": fed([[-2.0, 0.5], [0.0, 1.0], [3.0, -1.0]]),
        "word": fed([["a", "c"], ["?", "b"], ["", ""]]),
        "weight": fed([[0.5, 2.0], [1.0, 3.0], [0.0, 0.0]]),
        "id": fed([3, -1, 0]),
        "tokens": tf.string_split(fed(["p q p", "", "r"])),
    }


def ramp(shape, dtype=None, partition_info=None):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape) + 1


def embedded(column, **options):
    return F.embedding_column(column, 2, initializer=ramp, **options)


def import_private():
    __import__(tf.__name__ + ".python")
    return __import__(tf.__name__ + ".python.feature_column.feature_column", fromlist=["*"])


def make_custom_column(source):
    """Return a column of the program's own class: the number of ids in `source`, times a variable."""

    class CountColumn(import_private()._DenseColumn):
        name, _variable_shape, _parse_example_spec = "count", tf.TensorShape([1]), {}

        def _transform_feature(self, inputs):
            ids = source._get_sparse_tensors(inputs).id_tensor
            return tf.sparse_reduce_sum(tf.SparseTensor(ids.indices, tf.ones_like(ids.values), ids.dense_shape), 1)

        def _get_dense_tensor(self, inputs, weight_collections=None, trainable=None):
            scale = tf.get_variable("scale", initializer=2.0, trainable=trainable, collections=weight_collections)
            return scale * tf.to_float(inputs.get(self))

    return CountColumn()
