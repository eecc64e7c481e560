"""Behaviour that TF 1.15 cannot vouch for, since it lacks it or gets it wrong. The answers are NumPy's."""

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.runtime.policy import forced_tier

MATRIX = np.array([[2.0, 1.0], [0.5, 3.0]])


@pytest.fixture(params=["numpy", "compiled"])
def run(request):
    with tf.Session() as session, forced_tier(request.param):
        yield session.run


def test_names_from_before_1_0(run):
    x = tf.constant(MATRIX)
    pairs = [
        (tf.sub(tf.mul(x, x), tf.neg(x)), MATRIX**2 + MATRIX),
        (tf.pack(tf.unpack(x), axis=1), MATRIX.T),
        (tf.select(x > 1, t=x, e=tf.inv(x)), np.where(MATRIX > 1, MATRIX, 1 / MATRIX)),
        (tf.batch_matmul(x[None], x[None], adj_y=True), (MATRIX @ MATRIX.T)[None]),
        (tf.concat_v2(tf.split_v(x, [1, 1], 1)[::-1], 1), MATRIX[:, ::-1]),
        (tf.batch_matrix_inverse(x), np.linalg.inv(MATRIX)),
        (tf.batch_svd(x, False), np.linalg.svd(MATRIX, compute_uv=False)),
        (tf.complex_abs(tf.complex(3.0, 4.0)), 5),
        (tf.list_diff([1, 2, 3], [2])[0], [1, 3]),
    ]
    for got, (_, want) in zip(run([tensor for tensor, _ in pairs]), pairs):
        np.testing.assert_allclose(got, want)


def test_small_constant_survives_next_to_a_large_one(run):
    p = tf.placeholder(tf.float32, [1])
    np.testing.assert_allclose(run(tf.log(1 - p + 1e-10), {p: [1]}), np.log(1e-10), 1e-6)


def test_second_derivative_of_a_determinant(run):
    x = tf.placeholder(tf.float64, [2, 2])
    # The determinant is ad - bc, so its slope along b is -c.
    along_b = tf.gradients(tf.matrix_determinant(x), x)[0][0, 1]
    np.testing.assert_allclose(run(tf.gradients(along_b, x)[0], {x: MATRIX}), [[0, 0], [-1, 0]], atol=1e-12)


def test_einsum_node_of_an_imported_graph(run):
    x = tf.placeholder(tf.float64, [None, 2])
    product = tf.raw_ops.Einsum(inputs=[x, MATRIX], equation="ij,kj->ki")
    assert product.shape.as_list() == [2, None]
    np.testing.assert_allclose(run(product, {x: MATRIX + 1}), MATRIX @ (MATRIX + 1).T)


def test_own_linear_operator_needs_only_a_shape_and_a_product(run):
    class Doubling(tf.linalg.LinearOperator):
        def _shape(self):
            return tf.TensorShape([2, 2])

        def _matmul(self, x, adjoint=False, adjoint_arg=False):
            return 2 * x

    operator = Doubling(tf.float64)
    determinant, solution = run([operator.determinant(), operator.solve(MATRIX)])
    np.testing.assert_allclose(determinant, 4)
    np.testing.assert_allclose(solution, MATRIX / 2)


def test_segment_mean_of_unknown_rank(run):
    x = tf.placeholder(tf.float64)
    np.testing.assert_allclose(run(tf.unsorted_segment_mean(x, [1, 1], 2), {x: MATRIX}), [[0, 0], MATRIX.mean(0)])


def test_endless_range_is_refused():
    with pytest.raises(ValueError, match="finite ends"):
        tf.range(0.0, np.inf)
