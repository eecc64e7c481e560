import numpy as np
import pytest

import tf1compat as tf
from tf1compat.eager.context import eager_mode

v2 = tf.compat.v2
MATRIX = [[1.0, 5.0], [4.0, 2.0]]


@pytest.mark.parametrize(
    ("compute", "expected"),
    [
        (lambda: v2.gather(MATRIX, [1], None, 1), [[5], [2]]),
        (lambda: v2.pad([1], [[1, 0]], "CONSTANT", 7), [7, 1]),
        (lambda: v2.zeros_like(input=[3]), [0]),
        (lambda: v2.cond(v2.constant(True), lambda: [1], lambda: [2]), [1]),
        (lambda: v2.while_loop(lambda i: i < 3, lambda i: [i + 1], [0]), [3]),
        (lambda: v2.math.in_top_k([1, 1], MATRIX, 1), [True, False]),
        (lambda: v2.math.count_nonzero(input=[1, 0, 2]), 2),
        (lambda: v2.nn.dropout(MATRIX, 0.0), MATRIX),
        (lambda: v2.nn.moments(v2.constant(MATRIX), [0], None, True)[0], [[2.5, 3.5]]),
        (lambda: v2.nn.convolution(v2.ones([1, 3, 1]), v2.ones([2, 1, 1])), [[[2], [2]]]),
        (lambda: v2.nn.embedding_lookup([v2.range(2), v2.range(2, 4)], [1, 2]), [1, 2]),
        (lambda: v2.io.decode_raw(["a", "abc"], v2.uint8, fixed_length=2), [[97, 0], [97, 98]]),
        (lambda: v2.Variable(2, False, True, None, "name", None, v2.int64).dtype.size, 8),
    ],
)
def test_functions_take_tf2_arguments(compute, expected):
    with eager_mode():
        assert np.asarray(compute()).tolist() == expected


def test_tf2_defaults_and_names():
    assert (v2.random_normal_initializer().stddev, v2.random_normal_initializer(0, 2).stddev) == (0.05, 2)
    assert v2.keras.layers.GRU(1).get_config()["reset_after"]
    assert not hasattr(v2, "Session")
    assert v2.compat.v1 is tf
    with tf.Graph().as_default():
        assert isinstance(tf.Variable(1), v2.Variable)
