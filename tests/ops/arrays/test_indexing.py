"""Slices and scatters, beyond what single rows show: in loops, after errors, and against NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import basic_indices

import tf1compat as tf
from tf1compat.runtime import statistics
from tf1compat.runtime.policy import forced_tier

CUBE = np.arange(24, dtype=np.float32).reshape(4, 3, 2)
both_tiers = pytest.mark.parametrize("tier", ["numpy", "compiled"])


def run(tier, fetches, feeds=None):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        with forced_tier(tier):
            return session.run(fetches, feeds)


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(basic_indices(CUBE.shape, allow_newaxis=True))
def test_any_basic_index_takes_what_numpy_takes(key):
    slope = np.zeros_like(CUBE)
    slope[key] = CUBE[key]
    with tf.Graph().as_default():
        x = tf.placeholder(tf.float32, CUBE.shape)
        part = x[key]
        assert part.shape == CUBE[key].shape
        for tier in ("numpy", "compiled"):
            found = run(tier, [part, tf.gradients(part, x, part)[0]], {x: CUBE})
            np.testing.assert_array_equal(found[0], CUBE[key], strict=True)
            np.testing.assert_array_equal(found[1], slope)


@pytest.mark.parametrize(
    ("take", "columns"),
    [
        (lambda x, i: x[i], slice(None)),
        (lambda x, i: x[i, 1:3], slice(1, 3)),
        (lambda x, i: tf.slice(x, [i, 1, 0], [1, -1, 2]), slice(1, None)),
    ],
)
def test_a_loop_that_slices_by_its_counter_is_compiled_whole(take, columns, monkeypatch):
    monkeypatch.setattr(statistics, "watched", [])
    x = tf.placeholder(tf.float32, CUBE.shape)
    _, total = tf.while_loop(lambda i, _: i < 4, lambda i, s: (i + 1, s + tf.reduce_sum(take(x, i))), (0, 0.0))
    found, slope = run("compiled", [total, tf.gradients(total, x)[0]], {x: CUBE})
    assert found == CUBE[:, columns].sum() == (slope * CUBE).sum()
    plan = statistics.watched[-1]
    assert (plan.compiles.total(), plan.host_ops, plan.uncompiled) == (1, set(), set())


@both_tiers
def test_a_loop_may_slice_by_bounds_that_change_the_size(tier):
    x = tf.placeholder(tf.float32, [3])
    _, total = tf.while_loop(lambda i, _: i < 3, lambda i, s: (i + 1, s + tf.reduce_sum(x[i : i + 2])), (0, 0.0))
    assert run(tier, total, {x: [1, 10, 100]}) == 11 + 110 + 100


@both_tiers
@pytest.mark.parametrize("bad", [-1, 3])
@pytest.mark.parametrize(
    "write",
    [
        lambda v, i: tf.scatter_update(v, [0, i], [7.0, 7.0]),
        lambda v, i: tf.scatter_nd_add(v, [[0], [i]], [7.0, 7.0]),
        lambda v, i: v[i * 4].assign(7.0),
    ],
)
def test_a_bad_index_leaves_the_variable_as_it_was(tier, bad, write):
    variable, index = tf.Variable([1.0, 2.0, 3.0]), tf.placeholder(tf.int32, [])
    with tf.Session() as session:
        session.run(variable.initializer)
        with forced_tier(tier), pytest.raises(tf.errors.InvalidArgumentError):
            session.run(write(variable, index), {index: bad})
        assert session.run(variable).tolist() == [1, 2, 3]


@both_tiers
@pytest.mark.parametrize("gather", [tf.gather, tf.gather_nd])
def test_one_bad_index_among_thousands_is_named(tier, gather):
    indices, fed = tf.placeholder(tf.int64, [5000, 1]), np.zeros((5000, 1))
    fed[1234] = -7
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"= -7 is not in \[0, 4\)"):
        run(tier, gather(CUBE, indices), {indices: fed})


def test_a_batched_gather_along_a_later_axis_sends_gradients_to_each_batch():
    x, indices = tf.constant(CUBE), np.array([[1], [0], [0], [1]])
    slope = run("numpy", tf.gradients(tf.gather(x, indices, axis=2, batch_dims=1), x)[0])
    np.testing.assert_array_equal(slope, np.broadcast_to(np.eye(2)[indices], CUBE.shape))


@both_tiers
def test_unsigned_integers_sort_upwards(tier):
    x = tf.placeholder(tf.uint8, [3])
    assert run(tier, tf.sort(x), {x: [200, 0, 3]}).tolist() == [0, 3, 200]
