"""Leave TF 1 for JAX: restore a checkpoint, then fine-tune it with Optax. Run it with plain `python`."""

import os
import tempfile

import jax
import numpy as np
import optax

import tf1compat as tf

inputs = np.linspace(-3, 3, 200, dtype=np.float32)[:, None]


def pretrain(folder):
    """Stand in for an old project: fit sin(x), and leave a checkpoint with its meta graph."""
    with tf.Graph().as_default(), tf.Session() as session:
        tf.set_random_seed(0)
        x, y = tf.placeholder(tf.float32, [None, 1], "x"), tf.placeholder(tf.float32, [None, 1], "y")
        guess = tf.layers.dense(tf.layers.dense(x, 32, tf.tanh), 1)
        train = tf.train.AdamOptimizer(0.02).minimize(tf.reduce_mean(tf.square(guess - y), name="loss"))
        session.run(tf.global_variables_initializer())
        for _ in range(300):
            session.run(train, {x: inputs, y: np.sin(inputs)})
        return tf.train.Saver().save(session, os.path.join(folder, "model"))


with tempfile.TemporaryDirectory() as folder, tf.Session() as session:
    checkpoint = pretrain(folder)
    tf.train.import_meta_graph(checkpoint + ".meta").restore(session, checkpoint)
    loss, variables = tf.to_jax(session, "loss:0", ["x:0", "y:0"])

# From here on there is no session and no graph: only a function and a dict of arrays.
optimizer = optax.adam(0.01)
state = optimizer.init(variables)


@jax.jit
def step(variables, state, x, y):
    value, slopes = jax.value_and_grad(loss)(variables, x, y)
    updates, state = optimizer.update(slopes, state)
    return optax.apply_updates(variables, updates), state, value


for count in range(301):
    variables, state, value = step(variables, state, inputs, np.sin(inputs + 0.7))
    if count % 100 == 0:
        print(f"step {count:3}  loss {value:.4f}")
