"""Variable scopes under threads, errors and several graphs."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import tf1compat as tf


def test_each_thread_has_its_own_scope_over_the_same_variables():
    def fetch():
        with tf.variable_scope("shared", reuse=True):
            return tf.get_variable("w")

    with tf.variable_scope("shared"), ThreadPoolExecutor(1) as pool:
        assert tf.get_variable("w", [1]) is pool.submit(fetch).result()


def test_an_error_inside_a_scope_closes_it():
    with pytest.raises(ValueError, match="does not exist"), tf.variable_scope("a", reuse=True):
        tf.get_variable("w", [1])
    assert (tf.get_variable("w", [1]).name, tf.constant(1).name) == ("w:0", "Const:0")


def test_a_clash_shows_the_line_that_made_the_variable():
    tf.get_variable("w", [1])
    with pytest.raises(ValueError, match=r"(?s)already exists.*test_variable_scopes\.py"):
        tf.get_variable("w", [1])


def test_graphs_share_no_variables():
    first = tf.get_variable("w", [1])
    with tf.Graph().as_default():
        assert tf.get_variable("w", [1]).graph is not first.graph
