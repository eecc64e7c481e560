"""Mini-batch k-means, whose update races in TensorFlow, follows its formula."""

import numpy as np
import pytest

import tf1compat as tf


@pytest.mark.parametrize(
    ("steps_per_iteration", "expected"),
    [
        (1, [[1], [9.5]]),  # The initial center counts as one point: (1 + 2 * 2) / 5, (7.5 + 2 * 20) / 5.
        (3, [[1], [7.5]]),  # The first iteration has not ended.
    ],
)
def test_mini_batch_centers_are_running_means(steps_per_iteration, expected):
    options = {"use_mini_batch": True, "mini_batch_steps_per_iteration": steps_per_iteration}
    model = tf.contrib.factorization.KMeans(tf.constant([[0.0], [2], [9], [11]]), 2, [[1], [7.5]], **options)
    *_, initializer, update = model.training_graph()
    with tf.Session() as session:
        for op in [tf.global_variables_initializer(), initializer, update, update]:
            session.run(op)
        np.testing.assert_allclose(session.run("clusters:0"), expected, rtol=1e-6)
