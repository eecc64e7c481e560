"""Feeding sparse tensors, and the paths that only large ones take."""

import functools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tf1compat as tf
from tf1compat.runtime.policy import forced_tier


def test_a_sparse_placeholder_takes_a_value_or_a_triple():
    x = tf.sparse_placeholder(tf.float32)
    triple = ([[0, 1]], [2.0], [1, 2])
    with tf.Session() as session:
        fetched = session.run(x * 2.0, {x: triple})
        assert isinstance(fetched, tf.SparseTensorValue)
        assert tf.sparse.to_dense(x).eval({x: fetched}).tolist() == [[0, 4]]


@pytest.mark.parametrize("tier", ["numpy", "compiled"])
def test_a_large_product_and_its_gradient_equal_the_dense_ones(tier):
    random = np.random.default_rng(0)
    a, b = random.normal(size=(150, 140)) * (random.random((150, 140)) < 0.5), random.normal(size=(140, 128))
    sparse, dense = tf.sparse_placeholder(tf.float64), tf.placeholder(tf.float64, b.shape)
    product = tf.sparse.matmul(sparse, dense)
    feeds = {sparse: (np.argwhere(a), a[a != 0], a.shape), dense: b}
    with tf.Session() as session, forced_tier(tier):
        found, slope = session.run([product, tf.gradients(product, dense, product)[0]], feeds)
    np.testing.assert_allclose(found, a @ b, atol=1e-9)
    np.testing.assert_allclose(slope, a.T @ a @ b, atol=1e-9)


def test_a_product_never_makes_the_dense_matrix():
    size = 10**6
    corner = tf.SparseTensor([[size - 1, 0]], [3.0], [size, size])
    with tf.Session():
        assert tf.sparse.matmul(corner, tf.ones([size, 1])).eval()[-2:].tolist() == [[0], [3]]


def test_the_adjoint_of_a_complex_matrix_is_conjugated():
    a = tf.SparseTensor([[0, 1]], [1 + 2j], [1, 2])
    with tf.Session():
        assert tf.sparse.matmul(a, [[1j]], adjoint_a=True).eval().tolist() == [[0], [(1 - 2j) * 1j]]


@functools.cache
def edits(a, b):
    if not a or not b:
        return len(a) + len(b)
    return min(edits(a[1:], b) + 1, edits(a, b[1:]) + 1, edits(a[1:], b[1:]) + (a[0] != b[0]))


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(*[st.lists(st.integers(1, 3), max_size=70).map(tuple)] * 2)
def test_edit_distance_follows_its_definition(a, b):
    with tf.Graph().as_default(), tf.Session():
        guess, truth = (tf.sparse.from_dense([[*sequence, 0]]) for sequence in (a, b))
        assert tf.edit_distance(guess, truth, normalize=False).eval().tolist() == [edits(a, b)]
