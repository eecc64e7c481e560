"""Small steps and dense nets, where the cost of a call matters as much as the arithmetic."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tensorflow as tf

from benchmarks.declaring import steps
from benchmarks.parts import Feeds, cross_entropy, dense, integers, network, normal, training, zeros


@steps(small={"counters": 1}, large={"counters": 20}, held_out={"counters": 7})
def counter(counters):
    updates = [tf.assign_add(tf.Variable(0), 1) for _ in range(counters)]
    total = updates[0] if counters == 1 else tf.add_n(updates)
    return lambda session: session.run(total)


@steps(small={"points": 1}, large={"points": 10000}, held_out={"points": 300})
def linear_fit(points):
    feeds, data = Feeds(), normal(points)
    error = feeds.add(data) * zeros() + zeros() - feeds.add(3 * data + 1)
    return training(tf.reduce_mean(tf.square(error)), feeds, tf.train.GradientDescentOptimizer(0.01))


@steps(
    small={"inputs": 4, "width": 64},
    large={"inputs": 376, "width": 512},
    held_out={"inputs": 24, "width": 200},
)
def policy_inference(inputs, width):
    feeds = Feeds()
    policy, _ = network([inputs, width, width, 6], tf.tanh)
    probabilities = tf.nn.softmax(policy(feeds.add(normal(1, inputs))))
    return lambda session: session.run(probabilities, feeds)[0, 0]


@steps(small={"batch": 100}, large={"batch": 2000}, held_out={"batch": 384})
def softmax_regression(batch):
    feeds = Feeds()
    guess = tf.nn.softmax(tf.matmul(feeds.add(normal(batch, 784)), zeros(784, 10)) + zeros(10))
    truth = feeds.add(np.eye(10, dtype=np.float32)[integers(10, batch)])
    loss = tf.reduce_mean(-tf.reduce_sum(truth * tf.log(guess), 1))
    return training(loss, feeds, tf.train.GradientDescentOptimizer(0.01))


def classifier(batch, width, keep=None):
    feeds = Feeds()
    x = feeds.add(normal(batch, 784))
    for layer in range(2):
        x = tf.nn.relu(dense(x, width))
        if keep:
            x = tf.nn.dropout(x, keep, seed=layer + 1)
    return cross_entropy(dense(x, 10), feeds.add(integers(10, batch))), feeds


MLP = {
    "small": {"batch": 128, "width": 256},
    "large": {"batch": 512, "width": 1024},
    "held_out": {"batch": 200, "width": 500},
}


@steps(**MLP)
def mlp(batch, width):
    return training(*classifier(batch, width))


# XLA's auto-jit may draw other random numbers.
@steps(tolerance=0.05, **MLP)
def mlp_dropout(batch, width):
    return training(*classifier(batch, width, keep=0.8))


@steps(
    small={"batch": 100, "width": 64},
    large={"batch": 128, "width": 512},
    held_out={"batch": 64, "width": 200},
)
def mlp_summaries(batch, width):
    loss, feeds = classifier(batch, width)
    tf.summary.scalar("loss", loss)
    for variable in tf.trainable_variables():
        tf.summary.scalar(variable.op.name + "/mean", tf.reduce_mean(variable))
        tf.summary.histogram(variable.op.name + "/values", variable)
    fetches = [loss, tf.summary.merge_all(), tf.train.AdamOptimizer(1e-4).minimize(loss)]
    return lambda session: session.run(fetches, feeds)[0]


@steps(
    small={"threads": 2, "width": 64},
    large={"threads": 8, "width": 256},
    held_out={"threads": 4, "width": 128},
)
def shared_session(threads, width):
    """Each thread acts twenty times and then updates shared weights, as in A3C."""
    policy, _ = network([32, width, width, 4], tf.nn.relu)
    states = tf.placeholder(tf.float32, [None, 32])
    probabilities = tf.nn.softmax(policy(states))
    loss = -tf.reduce_mean(tf.log(probabilities[:, 0]))
    update = tf.train.GradientDescentOptimizer(1e-6).minimize(loss)  # too small for the order to matter
    episode, pool = normal(20, 32), ThreadPoolExecutor(threads)

    def play(session):
        for state in episode:
            session.run(probabilities, {states: state[None]})
        return session.run([loss, update], {states: episode})[0]

    return lambda session: np.mean(list(pool.map(play, [session] * threads)))
