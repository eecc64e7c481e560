"""Loops and recurrent nets: rolled, unrolled, and on batches whose length keeps changing."""

import numpy as np
import tensorflow as tf

from benchmarks.declaring import script, steps
from benchmarks.parts import (
    Feeds,
    cross_entropy,
    dense,
    initial_values,
    integers,
    normal,
    started_session,
    training,
    weights,
)

SIZES = {
    "small": {"batch": 64, "length": 28, "units": 128},
    "large": {"batch": 64, "length": 50, "units": 256},
    "held_out": {"batch": 40, "length": 35, "units": 200},
}


def lstm(units):
    return tf.nn.rnn_cell.LSTMCell(units, initializer=initial_values)


def classifying(features, feeds, batch):
    return training(cross_entropy(dense(features, 10), feeds.add(integers(10, batch))), feeds)


@steps(small={"iterations": 1000}, large={"iterations": 100000}, held_out={"iterations": 30000})
def scalar_loop(iterations):
    limit = tf.placeholder(tf.int32, [])
    _, total = tf.while_loop(lambda i, _: i < limit, lambda i, x: (i + 1, 0.5 * x + 1), (0, 0.0))
    return lambda session: session.run(total, {limit: iterations})


@steps(**SIZES)
def dynamic_lstm(batch, length, units):
    feeds = Feeds()
    outputs, _ = tf.nn.dynamic_rnn(lstm(units), feeds.add(normal(batch, length, 28)), dtype=tf.float32)
    return classifying(outputs[:, -1], feeds, batch)


@steps(**SIZES)
def bidirectional_gru(batch, length, units):
    feeds = Feeds()
    forward, backward = (tf.nn.rnn_cell.GRUCell(units // 2, kernel_initializer=initial_values) for _ in "fb")
    inputs, lengths = feeds.add(normal(batch, length, 28)), feeds.add(length - integers(length // 2, batch))
    outputs, _ = tf.nn.bidirectional_dynamic_rnn(forward, backward, inputs, lengths, dtype=tf.float32)
    return classifying(tf.reduce_mean(tf.concat(outputs, 2), 1), feeds, batch)


@steps(**SIZES)
def unrolled_lstm(batch, length, units):
    feeds = Feeds()
    inputs = tf.unstack(feeds.add(normal(batch, length, 28)), axis=1)
    outputs, _ = tf.nn.static_rnn(lstm(units), inputs, dtype=tf.float32)
    return classifying(outputs[-1], feeds, batch)


@script(small={"length": 80}, held_out={"length": 55})
def unrolled_first_result(length):
    step = unrolled_lstm(32, length, 128)
    return step(started_session())


@script(tolerance=0.02, small={"count": 1500, "lengths": 40}, held_out={"count": 1000, "lengths": 55})
def ragged_tagger(count, lengths):
    words, tags = tf.placeholder(tf.int32, [None, None]), tf.placeholder(tf.int32, [None, None])
    sizes = tf.placeholder(tf.int32, [None])
    embedded = tf.nn.embedding_lookup(weights(2000, 50), words)
    outputs, _ = tf.nn.dynamic_rnn(lstm(50), embedded, sizes, dtype=tf.float32)
    logits = tf.tensordot(outputs, weights(50, 9), 1)
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=tags, logits=logits)
    loss = tf.reduce_mean(tf.boolean_mask(losses, tf.sequence_mask(sizes)))
    train = tf.train.AdamOptimizer(1e-4).minimize(loss)
    session = started_session()
    for length in 5 + integers(lengths, count):
        batch = integers(2000, 16, length)
        batch_sizes = np.append(length, 1 + integers(length, 15))
        value, _ = session.run([loss, train], {words: batch, tags: batch % 9, sizes: batch_sizes})
    return value
