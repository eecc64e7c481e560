"""Calls that TF 1.15 cannot answer on a CPU, or not at all."""

import numpy as np
import pytest

import tf1compat as tf

GRID = np.arange(8).reshape(2, 4)


def test_the_argument_orders_from_before_tf_1_work():
    x = tf.constant(GRID)
    with tf.Session():
        np.testing.assert_array_equal(tf.concat(1, [x, x]).eval(), np.hstack([GRID, GRID]))
        np.testing.assert_array_equal(tf.split(1, 2, x)[1].eval(), GRID[:, 2:])
        np.testing.assert_array_equal(tf.reverse(x, [False, True]).eval(), GRID[:, ::-1])


@pytest.mark.parametrize("move", [tf.space_to_depth, tf.depth_to_space])
def test_channels_first_moves_the_same_blocks_as_channels_last(move):
    images = np.arange(64.0).reshape(1, 2, 4, 8)
    with tf.Session():
        first = move(images.transpose(0, 3, 1, 2), 2, data_format="NCHW").eval()
        np.testing.assert_array_equal(first.transpose(0, 2, 3, 1), move(images, 2).eval())


def test_k_chooses_a_diagonal():
    with tf.Session():
        np.testing.assert_array_equal(tf.matrix_diag([1, 2], k=-1).eval(), np.diag([1, 2], -1))
        np.testing.assert_array_equal(tf.matrix_diag_part(GRID, k=2).eval(), np.diag(GRID, 2))
        changed = tf.matrix_set_diag(GRID, [0, 0], k=1).eval()
        np.testing.assert_array_equal(changed, GRID * (1 - np.eye(2, 4, 1)))
