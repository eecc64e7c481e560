"""What the workloads share: data and weights from NumPy's seeded generator, layers, and a training step."""

import numpy as np
import tensorflow as tf


def normal(*shape):
    return np.random.standard_normal(shape).astype(np.float32)


def integers(limit, *shape):
    return np.random.randint(limit, size=shape).astype(np.int32)


def initial_values(shape, dtype=tf.float32, partition_info=None):
    """An initialiser whose values don't depend on the engine, or on the order of its calls."""
    shape = [int(size) for size in shape]
    values = np.random.RandomState(sum(shape)).standard_normal(shape) / np.sqrt(np.prod(shape[:-1]))
    return tf.constant(values.astype(np.float32))


def weights(*shape):
    return tf.Variable(normal(*shape) / np.float32(np.sqrt(np.prod(shape[:-1]))))


def zeros(*shape):
    return tf.Variable(np.zeros(shape, np.float32))


def width_of(x):
    return x.shape.as_list()[-1]


def dense(x, units):
    return tf.matmul(x, weights(width_of(x), units)) + zeros(units)


def network(widths, activation):
    """Return a multi-layer perceptron as a function, and its variables."""
    layers = [(weights(widths[i], units), zeros(units)) for i, units in enumerate(widths[1:])]

    def apply(x):
        for kernel, bias in layers[:-1]:
            x = activation(tf.matmul(x, kernel) + bias)
        return tf.matmul(x, layers[-1][0]) + layers[-1][1]

    return apply, [variable for layer in layers for variable in layer]


def cross_entropy(logits, labels):
    return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits))


class Feeds(dict):
    """A feed_dict that makes its own placeholders, with an unknown batch size."""

    def add(self, value):
        placeholder = tf.placeholder(value.dtype, (None,) + value.shape[1:])
        self[placeholder] = value
        return placeholder


def training(loss, feeds, optimizer=None):
    """Return a step that minimises `loss`, by default with Adam."""
    fetches = [loss, (optimizer or tf.train.AdamOptimizer(1e-4)).minimize(loss)]
    return lambda session: session.run(fetches, feeds)[0]


def started_session():
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session
