"""`to_jax` gives a function that JAX can transform, with the session's numbers."""

import jax
import numpy as np
import pytest

import tf1compat as tf

DATA = np.random.RandomState(0).randn(3, 4, 2).astype(np.float32)


def exported(fetches, feeds):
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session, *tf.to_jax(session, fetches, feeds)


def test_jit_grad_and_vmap_agree_with_the_session():
    x = tf.placeholder(tf.float32, [None, 4, 2])
    outputs, _ = tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(3), x, [4, 2, 3], dtype=tf.float32)
    logits = tf.layers.dense(tf.layers.flatten(outputs), 2)
    loss = tf.losses.sparse_softmax_cross_entropy(tf.argmax(x[:, 0], 1), logits * tf.stop_gradient(logits))
    session, function, variables = exported(loss, [x])
    np.testing.assert_allclose(jax.jit(function)(variables, DATA), session.run(loss, {x: DATA}), rtol=1e-5)
    slopes = jax.jit(jax.grad(function))(variables, DATA)
    for variable, slope in zip(tf.trainable_variables(), tf.gradients(loss, tf.trainable_variables())):
        np.testing.assert_allclose(slopes[variable.op.name], session.run(slope, {x: DATA}), rtol=1e-3, atol=1e-6)
    both = jax.vmap(function, (None, 0))(variables, np.stack([DATA, -DATA]))
    np.testing.assert_allclose(both, [session.run(loss, {x: data}) for data in (DATA, -DATA)], rtol=1e-5)


def test_fetches_keep_their_structure_and_random_ops_follow_the_key():
    x = tf.placeholder(tf.float32, [50])
    _, function, variables = exported({"noisy": tf.nn.dropout(x, rate=0.5), "sum": [tf.reduce_sum(x)]}, [x])
    a, b, c = (jax.jit(function)(variables, np.ones(50), key=jax.random.key(seed)) for seed in (0, 0, 1))
    assert a["sum"] == [50]
    assert np.array_equal(a["noisy"], b["noisy"])
    assert not np.array_equal(a["noisy"], c["noisy"])


@pytest.mark.parametrize("build", [lambda v: v.assign_add(1.0), lambda v: tf.py_func(abs, [v], tf.float32)])
def test_what_is_not_pure_is_refused_by_name(build):
    with pytest.raises(ValueError, match=r"AssignAdd|PyFunc"):
        exported(build(tf.Variable(1.0)), [])
