"""Convolutional nets, with each common kind of convolution, pooling and normalisation."""

import numpy as np
import tensorflow as tf

from benchmarks.declaring import steps
from benchmarks.parts import Feeds, cross_entropy, dense, integers, normal, training, weights, width_of, zeros


def convolve(x, size, filters, stride=1):
    return tf.nn.conv2d(x, weights(size, size, width_of(x), filters), [1, stride, stride, 1], "SAME")


def convolve_and_rectify(x, size, filters):
    return tf.nn.relu(tf.nn.bias_add(convolve(x, size, filters), zeros(filters)))


def pool(x, size):
    return tf.nn.max_pool(x, [1, size, size, 1], [1, 2, 2, 1], "SAME")


def normalise(x):
    channels = width_of(x)
    x, *statistics = tf.nn.fused_batch_norm(x, tf.Variable(np.ones(channels, np.float32)), zeros(channels))
    for statistic in statistics:
        average = tf.Variable(np.zeros(channels, np.float32), trainable=False)
        tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, tf.assign_sub(average, 0.01 * (average - statistic)))
    return x


def flatten(x):
    return tf.reshape(x, [-1, np.prod(x.shape.as_list()[1:])])


def classifying(features, feeds, batch, optimizer=None):
    loss = cross_entropy(dense(features, 10), feeds.add(integers(10, batch)))
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        return training(loss, feeds, optimizer or tf.train.MomentumOptimizer(1e-3, 0.9))


@steps(
    small={"batch": 32, "filters": 8},
    large={"batch": 50, "filters": 32},
    held_out={"batch": 64, "filters": 20},
)
def convnet(batch, filters):
    """Two 5x5 layers with 2x2 pooling, on MNIST-sized images."""
    feeds = Feeds()
    x = feeds.add(normal(batch, 28, 28, 1))
    for layer in (1, 2):
        x = pool(convolve_and_rectify(x, 5, layer * filters), 2)
    features = tf.nn.relu(dense(flatten(x), 16 * filters))
    return classifying(features, feeds, batch, tf.train.AdamOptimizer(1e-5))


@steps(
    small={"batch": 16, "filters": 16},
    large={"batch": 32, "filters": 64},
    held_out={"batch": 24, "filters": 48},
)
def convnet_lrn(batch, filters):
    """Overlapping 3x3 pooling and local response normalisation, on CIFAR-sized images."""
    feeds = Feeds()
    x = feeds.add(normal(batch, 24, 24, 3))
    for _ in range(2):
        x = tf.nn.lrn(pool(convolve_and_rectify(x, 5, filters), 3), 4, 1.0, 0.001 / 9, 0.75)
    return classifying(tf.nn.relu(dense(flatten(x), 192)), feeds, batch)


@steps(small={"batch": 8, "blocks": 1}, large={"batch": 16, "blocks": 3}, held_out={"batch": 12, "blocks": 2})
def resnet(batch, blocks):
    feeds = Feeds()
    x = tf.nn.relu(normalise(convolve(feeds.add(normal(batch, 32, 32, 3)), 3, 16)))
    for filters in np.repeat([16, 32, 64], blocks).tolist():
        stride = filters // width_of(x)
        branch = tf.nn.relu(normalise(convolve(x, 3, filters, stride)))
        shortcut = x if stride == 1 else convolve(x, 1, filters, stride)
        x = tf.nn.relu(shortcut + normalise(convolve(branch, 3, filters)))
    return classifying(tf.reduce_mean(x, [1, 2]), feeds, batch)


@steps(small={"batch": 8, "side": 32}, large={"batch": 16, "side": 64}, held_out={"batch": 10, "side": 48})
def depthwise(batch, side):
    """MobileNet's blocks."""
    feeds = Feeds()
    x = tf.nn.relu6(normalise(convolve(feeds.add(normal(batch, side, side, 3)), 3, 32, 2)))
    for filters, stride in [(64, 1), (128, 2), (128, 1)]:
        x = tf.nn.depthwise_conv2d(x, weights(3, 3, width_of(x), 1), [1, stride, stride, 1], "SAME")
        x = tf.nn.relu6(normalise(convolve(tf.nn.relu6(normalise(x)), 1, filters)))
    return classifying(tf.reduce_mean(x, [1, 2]), feeds, batch)


@steps(
    small={"batch": 16, "filters": 16},
    large={"batch": 32, "filters": 48},
    held_out={"batch": 20, "filters": 32},
)
def transposed_convolution(batch, filters):
    """DCGAN's generator, fitted to images."""
    feeds = Feeds()
    x = tf.reshape(dense(feeds.add(normal(batch, 100)), 4 * 4 * 4 * filters), [-1, 4, 4, 4 * filters])
    for side, channels in [(8, 2 * filters), (16, filters), (32, 3)]:
        kernel = weights(5, 5, channels, width_of(x))
        x = tf.nn.conv2d_transpose(tf.nn.relu(x), kernel, [batch, side, side, channels], [1, 2, 2, 1])
    return training(tf.reduce_mean(tf.square(tf.tanh(x) - feeds.add(normal(batch, 32, 32, 3)))), feeds)
