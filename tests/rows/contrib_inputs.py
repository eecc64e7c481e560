# ruff: noqa: F821
import os
import tempfile

import numpy as np

C, slim = tf.contrib.layers, tf.contrib.slim
number = C.real_valued_column("x", 2)
word = C.sparse_column_with_keys("word", ["a", "b", "c"])
other = C.sparse_column_with_keys("other", ["a", "b", "c"])
ramp = tf.constant_initializer(np.arange(6.0))


def features():
    return {
        "x": fed([[-2.0, 0.5], [0.0, 1.0]]),
        "word": tf.string_split(fed(["a c", "b"])),
        "other": tf.string_split(fed(["c", "c a"])),
    }


def feature(value):
    if isinstance(value[0], bytes):
        return tf.train.Feature(bytes_list=tf.train.BytesList(value=value))
    return tf.train.Feature(float_list=tf.train.FloatList(value=value))


def example(**values):
    return tf.train.Example(features={"feature": {k: feature(v) for k, v in values.items()}}).SerializeToString()


def sequence_example(**steps):
    lists = {key: tf.train.FeatureList(feature=[feature(step) for step in value]) for key, value in steps.items()}
    return tf.train.SequenceExample(feature_lists={"feature_list": lists}).SerializeToString()


def from_earlier_model(matrix, make, shape, **options):
    """The first value of a variable whose initializer is `make(checkpoint, old vocabulary, new vocabulary)`."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [os.path.join(folder, name) for name in ("model", "old", "new")]
        for path, words in zip(paths[1:], ("a\nb\nc\n", "c\nz\na\n")):
            with open(path, "w") as file:
                file.write(words)
        with tf.Graph().as_default(), tf.Session() as session:
            session.run(tf.Variable(matrix, dtype=tf.float32, name="m").initializer)
            tf.train.Saver().save(session, paths[0], write_meta_graph=False)
        with tf.Graph().as_default(), tf.Session() as session:
            value = tf.convert_to_tensor(tf.get_variable("v", shape, initializer=make(*paths), **options))
            session.run(tf.global_variables_initializer())
            return session.run(value).tolist()


def shared_rows():
    """Two columns' vectors and the number of tables. A graph of its own hides the table's name, which differs."""
    columns = C.shared_embedding_columns([word, other], 2, "sum", initializer=ramp)
    with tf.Graph().as_default(), tf.Session() as session:
        words = {"word": tf.string_split(["a c", "b"]), "other": tf.string_split(["c", "b a"])}
        rows = C.input_from_feature_columns(words, columns)
        session.run([tf.global_variables_initializer(), tf.tables_initializer()])
        return [session.run(rows).tolist(), len(tf.global_variables())]
