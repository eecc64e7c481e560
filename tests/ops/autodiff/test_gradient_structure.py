"""Which tensors a gradient depends on, whether it is sparse, and how programs replace it. All as in TF 1.15."""

import numpy as np
import pytest
from tf1compat.python.framework import ops as framework_ops
from tf1compat.python.ops import nn_grad

import tf1compat as tf
from tf1compat.runtime.policy import forced_tier

VALUES = np.float32([[0.5, 1.0, 1.5, 2.0], [2.5, 3.0, 3.5, 4.0]])
INPUT_FREE = {
    "softmax": tf.nn.softmax,
    "log_softmax": tf.nn.log_softmax,
    "sigmoid": tf.sigmoid,
    "cast": lambda x: tf.cast(x, tf.float64),
    "transpose": tf.transpose,
    "matmul": lambda x: tf.matmul(x, VALUES, transpose_b=True),
    "bias_add": lambda x: tf.nn.bias_add(x, VALUES[0]),
    "add_n": lambda x: tf.add_n([x, x]),
    "stack": lambda x: tf.stack([x, x]),
    "segment_sum": lambda x: tf.unsorted_segment_sum(x, [0, 0], 2),
}
SPARSITY_PRESERVING = {
    "negative": tf.negative,
    "cast": lambda x: tf.cast(x, tf.float64),
    "add_n": lambda x: tf.add_n([x, x]),
    "bias_add": lambda x: tf.nn.bias_add(x, VALUES[0]),
    "concat_columns": lambda x: tf.concat([VALUES, x, x], -1),
    "concat_rows": lambda x: tf.concat([VALUES[:1], x], 0),
    "nested_concat": lambda x: tf.concat([VALUES[:1], tf.concat([x, VALUES], 0)], 0),
}


@pytest.mark.parametrize("function", INPUT_FREE.values(), ids=INPUT_FREE)
def test_a_gradient_needs_no_input_that_its_formula_lacks(function):
    inputs = tf.placeholder(tf.float32, [None, 4])
    outputs = function(inputs)
    weights = tf.placeholder(outputs.dtype, outputs.shape)
    (gradient,) = tf.gradients(outputs, inputs, weights)
    with tf.Session() as session:
        value = session.run(outputs, {inputs: VALUES})
        expected = session.run(gradient, {inputs: VALUES, weights: value})
        np.testing.assert_array_equal(session.run(gradient, {outputs: value, weights: value}), expected)


@pytest.mark.parametrize("function", SPARSITY_PRESERVING.values(), ids=SPARSITY_PRESERVING)
def test_a_sparse_gradient_stays_sparse(function):
    table = tf.constant(VALUES)
    outputs, indices = function(table), [1, 0, 1]
    (sparse,) = tf.gradients(tf.square(tf.gather(outputs, indices)), table)
    (dense,) = tf.gradients(tf.square(tf.stack([outputs[index] for index in indices])), table)
    with tf.Session() as session:
        slices, converted, expected = session.run([sparse, tf.convert_to_tensor(sparse), dense])
    summed = np.zeros(slices.dense_shape, np.float32)
    np.add.at(summed, slices.indices, slices.values)
    np.testing.assert_allclose(summed, expected)
    np.testing.assert_allclose(converted, expected)


@pytest.mark.parametrize("optimizer_class", [tf.train.AdamOptimizer, tf.train.MomentumOptimizer])
def test_a_padded_table_learns_as_a_plain_one(optimizer_class):
    indices = tf.placeholder(tf.int32, [None])
    plain, padded = tf.Variable(VALUES), tf.Variable(VALUES)
    rows = tf.gather(tf.concat([tf.zeros([1, 4]), padded], 0), tf.concat([[0], indices + 1], 0))
    step = optimizer_class(0.1, 0.5).minimize(tf.nn.l2_loss(tf.gather(plain, indices)) + tf.nn.l2_loss(rows))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for batch in ([0, 0], [1], [1]):
            session.run(step, {indices: batch})
        np.testing.assert_allclose(*session.run([padded, plain]), rtol=1e-6)


def test_the_gradient_through_an_untaken_switch_output_is_zero():
    from tf1compat.python.ops.control_flow_ops import switch

    x = tf.constant(2.0)
    with tf.Session() as session:
        assert session.run([tf.gradients(side, x)[0] for side in switch(x, tf.constant(True))]) == [0, 1]


def test_a_prevented_gradient_is_an_error():
    x = tf.constant(1.0)
    with pytest.raises(LookupError, match="no second derivative"):
        tf.gradients(tf.raw_ops.PreventGradient(input=x, message="no second derivative"), x)


def test_a_gradient_inside_a_loop_cannot_pass_through_an_initial_value():
    x = tf.constant(1.0)
    with pytest.raises(ValueError, match="initial value"):
        tf.while_loop(lambda i, _: i < 3, lambda i, v: (i + 1, tf.gradients(v * 2, x)[0]), [0, x + 1])


def test_built_in_gradient_functions_can_be_called():
    x, y = tf.constant([-1.0, 2.0]), tf.constant([3.0, 4.0])
    product, rectified = x * y, tf.nn.relu(x)
    gradients = [*framework_ops.get_gradient_function(product.op)(product.op, y), nn_grad._ReluGrad(rectified.op, y)]
    with tf.Session() as session:
        np.testing.assert_array_equal(session.run(gradients), [[9, 16], [-3, 8], [0, 4]])
    assert framework_ops._gradient_registry.lookup("Shape") is None
    with pytest.raises(LookupError):
        framework_ops._gradient_registry.lookup("Unregistered")


def test_a_reference_loop_variable_may_become_another_variable():
    first, second = tf.Variable(1.0), tf.Variable(5.0)
    _, result = tf.while_loop(
        lambda i, _: i < 2, lambda i, _: (i + 1, tf.assign_add(second, 1.0)), [0, tf.assign(first, 2.0)]
    )
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        assert session.run(result) == 7


@pytest.mark.parametrize("fused", [False, True])
def test_batch_norm_of_inputs_with_a_large_mean_has_one_gradient_in_both_tiers(fused):
    inputs = tf.placeholder(tf.float32, [10, 7, 7, 32])
    (gradient,) = tf.gradients(tf.layers.batch_normalization(inputs, training=True, fused=fused), inputs)
    feeds, results = {inputs: 256 + np.random.RandomState(0).rand(10, 7, 7, 32)}, []
    for tier in ("numpy", "compiled"):
        with tf.Session() as session, forced_tier(tier):
            session.run(tf.global_variables_initializer())
            results.append(session.run(gradient, feeds))
    np.testing.assert_allclose(*results, atol=2e-5)
