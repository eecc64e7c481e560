"""Kernels flush subnormal numbers to zero, as TF does; the host program and its callbacks keep them."""

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.runtime.policy import forced_tier


def halve_smallest_normal(dtype):
    return np.finfo(dtype).smallest_normal * dtype(0.5)


@pytest.mark.parametrize("tier", ["numpy", "compiled"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_subnormal_results_and_inputs_are_zero(tier, dtype):
    normal, subnormal = tf.placeholder(dtype, []), tf.placeholder(dtype, [])
    feeds = {normal: np.finfo(dtype).smallest_normal, subnormal: halve_smallest_normal(dtype)}
    with tf.Session() as session, forced_tier(tier):
        assert session.run([normal * 0.5, subnormal * 4], feeds) == [0, 0]
    assert halve_smallest_normal(dtype) > 0


def test_a_dataset_function_flushes_too():
    dataset = tf.data.Dataset.from_tensor_slices([-95.0, -96.0]).map(tf.exp).batch(2)
    with tf.Session() as session:
        assert session.run(dataset.make_one_shot_iterator().get_next()).tolist() == [0, 0]


def test_a_failed_run_restores_the_mode():
    divisor = tf.placeholder(tf.int32, [])
    with tf.Session() as session, pytest.raises(tf.errors.InvalidArgumentError):
        session.run(1 // divisor, {divisor: 0})
    assert halve_smallest_normal(np.float32) > 0


def test_a_callback_in_a_loop_sees_the_default_mode():
    def report_mode(_):
        return halve_smallest_normal(np.float32) > 0 and np.geterr()["divide"] == "warn"

    flags = tf.map_fn(lambda x: tf.py_func(report_mode, [tf.exp(x)], tf.bool), tf.ones(2), tf.bool)
    with tf.Session() as session:
        assert session.run(flags).all()


@pytest.mark.parametrize("tier", ["numpy", "compiled"])
def test_a_constant_exponent_of_one_half_is_a_square_root(tier):
    base = tf.placeholder(tf.float32, [3])
    with tf.Session() as session, forced_tier(tier):
        roots = session.run(base**0.5, {base: [-np.inf, -0.0, 9]})
    np.testing.assert_array_equal(roots, [np.nan, 0, 3])
    assert np.signbit(roots[1])
