"""Short programs of the kind that tutorials hold, where start-up and compiling are most of the time."""

import numpy as np
import tensorflow as tf

from benchmarks.declaring import script
from benchmarks.parts import integers, normal, started_session, zeros
from benchmarks.workloads.feedforward import linear_fit, mlp


@script(small={"addend": 32}, held_out={"addend": 5})
def hello_world(addend):
    with tf.Session() as session:
        print(session.run(tf.constant("Hello, TensorFlow!")))
        return session.run(tf.constant(10) + tf.constant(addend))


@script(small={"width": 256}, held_out={"width": 400})
def first_step(width):
    step = mlp(128, width)
    return step(started_session())


@script(small={"count": 2000, "points": 100}, held_out={"count": 3500, "points": 40})
def line_fit(count, points):
    step, session = linear_fit(points), started_session()
    return sum(step(session) for _ in range(count))


@script(small={"count": 100}, held_out={"count": 140})
def ops_added_in_loop(count):
    """A beginner's habit: each iteration builds the nodes that it runs."""
    total, data = zeros(10), tf.constant(normal(10))
    session = started_session()
    for index in range(count):
        session.run(tf.assign(total, total * 0.9 + data * float(index % 7)))
        value = session.run(tf.reduce_sum(tf.square(total)))
    return value


@script(small={"count": 1000, "batch": 100}, held_out={"count": 1500, "batch": 64})
def mnist_tutorial(count, batch):
    """Softmax regression as the beginners' tutorial has it, on made-up images."""
    labels = np.eye(10, dtype=np.float32)[integers(10, 5000)]
    images = labels.dot(normal(10, 784)) / 50 + normal(5000, 784) / 4
    x, truth = tf.placeholder(tf.float32, [None, 784]), tf.placeholder(tf.float32, [None, 10])
    guess = tf.nn.softmax(tf.matmul(x, zeros(784, 10)) + zeros(10))
    loss = tf.reduce_mean(-tf.reduce_sum(truth * tf.log(guess), reduction_indices=[1]))
    train = tf.train.GradientDescentOptimizer(0.5).minimize(loss)
    session = started_session()
    for rows in integers(4000, count, batch):
        session.run(train, {x: images[rows], truth: labels[rows]})
    accuracy = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(guess, 1), tf.argmax(truth, 1)), tf.float32))
    return session.run(accuracy, {x: images[4000:], truth: labels[4000:]})
