"""What TF 1.15 cannot run on a CPU, or what needs more data than a row holds, checked against our other forms."""

import jax
import numpy as np
import pytest

import tf1compat as tf
from tf1compat.kernels.nn import convolution
from tf1compat.kernels.nn.cpu import choice, pixels
from tf1compat.runtime.policy import forced_tier


def normal(*shape):
    return tf.constant(np.random.default_rng(sum(shape)).standard_normal(shape, np.float32))


def with_gradients(y, xs):
    return [y, *tf.gradients(tf.reduce_sum(tf.sin(y)), xs)]


def assert_close(found, expected, tolerance=1e-5):
    for got, want in zip(found, expected, strict=True):
        np.testing.assert_allclose(got, want, atol=tolerance * np.abs(want).max(), rtol=0)


LAYERS = {
    "conv2d": lambda x, f: tf.nn.conv2d(x, normal(3, 2, 3, 2), [2, 1], "SAME", data_format=f),
    "dilated": lambda x, f: tf.nn.convolution(x, normal(2, 2, 3, 2), "SAME", dilation_rate=[2, 3], data_format=f),
    "transposed": lambda x, f: tf.nn.conv2d_transpose(
        x, normal(3, 3, 2, 3), [2, 2, 10, 8] if f == "NCHW" else [2, 10, 8, 2], 2, data_format=f
    ),
    "depthwise": lambda x, f: tf.nn.depthwise_conv2d(x, normal(2, 3, 3, 2), [1] * 4, "SAME", data_format=f),
    "max_pool": lambda x, f: tf.nn.max_pool(x, [3, 2], 2, "SAME", f),
    "avg_pool": lambda x, f: tf.nn.avg_pool(x, [3, 2], 2, "SAME", f),
    "batch_norm": lambda x, f: tf.nn.fused_batch_norm(x, normal(3), normal(3), data_format=f)[0],
}


@pytest.mark.parametrize("name", LAYERS)
def test_channels_first_is_channels_last_transposed(name):
    x = normal(2, 5, 4, 3)
    first = tf.transpose(LAYERS[name](tf.transpose(x, [0, 3, 1, 2]), "NCHW"), [0, 2, 3, 1])
    with tf.Session() as session:
        assert_close(*session.run([with_gradients(y, x) for y in (first, LAYERS[name](x, "NHWC"))]))


def test_the_dilations_attribute_agrees_with_space_to_batch():
    x, w = normal(1, 7, 6, 2), normal(3, 2, 2, 2)
    direct, by_blocks = tf.nn.conv2d(x, w, 1, "SAME", dilations=2), tf.nn.atrous_conv2d(x, w, 2, "SAME")
    with tf.Session() as session:
        assert_close(*session.run([with_gradients(y, [x, w]) for y in (direct, by_blocks)]))


def test_a_network_large_enough_for_the_fast_forms_agrees_with_numpy(monkeypatch):
    images = tf.placeholder(tf.float32, [None, 12, 12, 3])
    weights = [normal(3, 3, 3, 16), normal(3, 3, 16, 16), normal(3, 3, 16, 1), normal(2, 6, 16, 4), normal(16)]
    x = tf.nn.fused_batch_norm(tf.nn.conv2d(images, weights[0], 1, "SAME"), weights[4], weights[4])[0]
    x = tf.nn.lrn(tf.nn.conv2d(tf.tanh(x), weights[1], 1, "SAME"), 2, beta=0.75)
    x = tf.nn.depthwise_conv2d(tf.nn.avg_pool(x, 3, 2, "SAME"), weights[2], [1] * 4, "SAME")
    x = tf.nn.max_pool(tf.nn.conv2d(x, weights[3], 1, "VALID"), [5, 1], 1, "VALID")
    fetches, feeds = (
        with_gradients(x / 10, [images, *weights]),
        {images: np.cos(np.arange(8 * 432.0) ** 2).reshape(8, 12, 12, 3)},
    )
    laid_out, store = [], pixels.stored
    monkeypatch.setattr(pixels, "stored", lambda x: laid_out.append(x.shape) or store(x))
    results = []
    for tier in ("compiled", "numpy"):
        with tf.Session() as session, forced_tier(tier):
            results.append(session.run(fetches, feeds))
    assert (12, 12, 8, 16) in laid_out
    assert_close(*results, tolerance=1e-4)


def test_a_gradient_penalty_through_the_fast_forms_agrees_with_xla(monkeypatch):
    def slopes():
        images, w, v = normal(8, 8, 8, 4), normal(3, 3, 4, 8), normal(8)
        x = tf.nn.fused_batch_norm(tf.nn.conv2d(images, w, 1, "SAME"), v, v)[0]
        x = tf.nn.avg_pool(tf.nn.max_pool(tf.nn.lrn(x, 1), 2, 1, "SAME"), 2, 2, "SAME")
        (slope,) = tf.gradients(tf.reduce_sum(tf.sin(x)), images)
        with tf.Session() as session:
            return session.run(tf.gradients(tf.nn.l2_loss(slope), [w, v]))

    fast = slopes()
    monkeypatch.setattr(choice, "_LEAST_ELEMENTS", np.inf)
    monkeypatch.setattr(convolution, "traced_convolution", choice.traced_convolution.__wrapped__)
    jax.clear_caches()
    assert_close(fast, slopes(), tolerance=1e-4)
    jax.clear_caches()


def test_a_window_too_large_for_tables_sends_a_tie_to_its_first_pixel():
    x = tf.placeholder(tf.float32, [1, 7, 14, 1])
    (slope,) = tf.gradients(tf.nn.max_pool(x, 7, 7, "VALID"), x)
    with tf.Session() as session, forced_tier("compiled"):
        assert np.flatnonzero(session.run(slope, {x: np.ones(x.shape.as_list())})).tolist() == [0, 7]


def test_old_spellings_still_work():
    x = tf.constant([-2.0, 3.0])
    with tf.Session() as session:
        assert session.run(tf.nn.leaky_relu(x, tf.constant(0.5))).tolist() == [-1, 3]
        spread = tf.nn.deconv2d(tf.ones([1, 1, 1, 1]), tf.ones([2, 2, 1, 1]), [1, 2, 2, 1], [1, 2, 2, 1])
        assert session.run(spread).ravel().tolist() == [1] * 4
