"""Metrics that keep every example."""

import pytest

import tf1compat as tf


def evaluate_metric(metric):
    with tf.Session() as session:
        session.run(tf.local_variables_initializer())
        session.run(metric[1])
        session.run(metric[1])
        return session.run(metric[0])


def test_streaming_concat_grows_among_resource_variables():
    with tf.variable_scope("model", use_resource=True):
        metric = tf.contrib.metrics.streaming_concat(tf.constant([1, 2]))
    assert evaluate_metric(metric).tolist() == [1, 2, 1, 2]


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        ([1, 0, 1, 0], {}, 3.5 / 4),  # Of four pairs of a positive and a negative, one is tied.
        ([1, 0, 1, 0], {"weights": [1, 3, 1, 1]}, 6.5 / 8),
        ([1, 0, 1, 0], {"curve": "PR"}, 1 / 2 + (1 + 2 / 3) / 4),
        ([1, 1, 1, 1], {"curve": "PR"}, 0),
    ],
)
def test_dynamic_auc_is_exact(labels, options, expected):
    metric = tf.contrib.metrics.streaming_dynamic_auc(tf.constant(labels), tf.constant([7.0, 2, 2, -1]), **options)
    assert evaluate_metric(metric) == pytest.approx(expected)
