"""Random graphs give the same results, and leave the same variables, on NumPy and compiled."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import tf1compat as tf
from tf1compat.runtime.policy import forced_tier

BUILDERS = [
    lambda a, b, v: a + b,
    lambda a, b, v: tf.tanh(a * b),
    lambda a, b, v: tf.maximum(a, 0.5 * b),
    lambda a, b, v: tf.matmul(a, b, transpose_b=True) @ b / 10,
    lambda a, b, v: a - tf.reduce_mean(b, 0),
    lambda a, b, v: tf.reshape(tf.transpose(a), tf.shape(b)),
    lambda a, b, v: tf.where(a > b, a, tf.sin(b)),
    lambda a, b, v: tf.nn.softmax(a) * v,
    lambda a, b, v: a + tf.reduce_sum(tf.boolean_mask(b, b > 0.3)),
    lambda a, b, v: tf.reshape(tf.py_func(np.cos, [a], tf.float64), tf.shape(b)),
    lambda a, b, v: a * tf.assign_add(v, tf.reduce_mean(tf.tanh(b), 0)),
    lambda a, b, v: a + tf.random_normal(tf.shape(b), dtype=tf.float64, seed=3),
    lambda a, b, v: tf.cond(tf.reduce_sum(a) > 0, lambda: a + tf.assign_sub(v, v / 2), lambda: b),
    lambda a, b, v: a + tf.reduce_sum(b[: tf.argmax(a[:, 0], output_type=tf.int32)]),
]
nodes = st.tuples(st.integers(0, len(BUILDERS) - 1), st.integers(0, 20), st.integers(0, 20))


@settings(max_examples=25)
@given(st.lists(nodes, min_size=1, max_size=8), st.booleans())
def test_both_tiers_agree(recipe, resource):
    with tf.Graph().as_default():
        x = tf.placeholder(tf.float64, [None, 3])
        v = tf.Variable(np.array([0.5, -1.0, 2.0]), use_resource=resource)
        tensors = [x, x * v]
        for builder, a, b in recipe:
            tensors.append(BUILDERS[builder](tensors[a % len(tensors)], tensors[b % len(tensors)], v))
        fetches = [tensors[-1], *tf.gradients(tensors[-1], [x, v], unconnected_gradients="zero"), v]
        results = {}
        for tier in ("numpy", "compiled"):
            with tf.Session() as session:
                session.run(v.initializer)
                feeds = [np.random.RandomState(seed).randn(2, 3) for seed in (0, 1)]
                with forced_tier(tier):
                    results[tier] = [value for feed in feeds for value in session.run(fetches, {x: feed})]
        for cold, compiled in zip(*results.values()):
            np.testing.assert_allclose(cold, compiled, rtol=1e-7, atol=1e-9)
