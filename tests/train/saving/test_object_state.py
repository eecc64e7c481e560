"""`tf.train.Checkpoint` saves tables and iterators, and a Saver reads its files."""

import pytest

import tf1compat as tf


def test_a_table_has_tfs_keys(tmp_path):
    table = tf.contrib.lookup.MutableHashTable(tf.string, tf.int64, -1)
    with tf.Session():
        path = tf.train.Checkpoint(counts=table).write(tmp_path / "model")
    keys = [key for key, _ in tf.train.list_variables(path)]
    assert keys[1:] == ["counts/.ATTRIBUTES/table-keys", "counts/.ATTRIBUTES/table-values"]


def test_an_iterator_resumes(tmp_path):
    iterator = tf.data.Dataset.range(9).make_one_shot_iterator()
    element, checkpoint = iterator.get_next(), tf.train.Checkpoint(iterator=iterator)
    with tf.Session() as session:
        assert [session.run(element) for _ in range(2)] == [0, 1]
        path = checkpoint.save(tmp_path / "model")
    with tf.Session() as session:
        checkpoint.restore(path).assert_consumed().initialize_or_restore()
        assert session.run(element) == 2


@pytest.mark.parametrize("reader", ["saver", "reshaping saver", "warm start"])
def test_an_object_based_checkpoint_is_read_by_variable_name(tmp_path, reader):
    with tf.Graph().as_default(), tf.Session() as session:
        checkpoint = tf.train.Checkpoint(other_name=tf.get_variable("scope/weights", initializer=[1.0, 2.0]))
        session.run(tf.global_variables_initializer())
        path = checkpoint.save(tmp_path / "model")
    weights = tf.get_variable("scope/weights", initializer=[0.0, 0.0])
    with tf.Session() as session:
        if reader == "warm start":
            tf.train.warm_start(path)
            session.run(weights.initializer)
        else:
            tf.train.Saver(reshape=reader != "saver").restore(session, path)
        assert session.run(weights).tolist() == [1, 2]
