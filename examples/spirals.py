"""Teach a small network to tell three spirals apart. Plain TF 1 code: run it as `tf1compat examples/spirals.py`."""

import numpy as np
import tensorflow as tf

ARMS, POINTS = 3, 200

random = np.random.RandomState(0)
radius = np.tile(np.linspace(0.1, 1, POINTS), ARMS)
arm = np.repeat(np.arange(ARMS), POINTS)
angle = 2 * np.pi * arm / ARMS + 5 * radius + random.normal(0, 0.2, radius.size)
points = np.stack([radius * np.sin(angle), radius * np.cos(angle)], 1)

tf.set_random_seed(0)
x = tf.placeholder(tf.float32, [None, 2])
labels = tf.placeholder(tf.int64, [None])
hidden = tf.contrib.layers.stack(x, tf.contrib.layers.fully_connected, [64, 64])
logits = tf.layers.dense(hidden, ARMS)
loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
accuracy = tf.reduce_mean(tf.to_float(tf.equal(tf.argmax(logits, 1), labels)))
train = tf.train.AdamOptimizer(0.003).minimize(loss)

with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for step in range(1001):
        _, loss_now, accuracy_now = session.run([train, loss, accuracy], {x: points, labels: arm})
        if step % 200 == 0:
            print(f"step {step:4}  loss {loss_now:.3f}  accuracy {accuracy_now:.1%}")
