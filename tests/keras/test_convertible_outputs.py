"""Layers may return objects that convert to tensors, as TensorFlow Probability's distribution layers do."""

import numpy as np
import pytest

import tf1compat as tf

layers = tf.keras.layers
FEATURES = np.float32([[1], [3]])


class Estimate:
    def __init__(self, mean):
        self.mean, self.shape, self.dtype = mean, mean.shape, mean.dtype

    def compute_squared_error(self, target):
        return tf.square(self.mean - target)


tf.register_tensor_conversion_function(Estimate, lambda value, *_args, **_kwargs: value.mean)


class EstimateLayer(layers.Layer):
    def call(self, inputs):
        return Estimate(2 * inputs)


def build_estimate():
    inputs = tf.keras.Input([1])
    return inputs, EstimateLayer()(layers.Dense(1, use_bias=False, kernel_initializer="ones")(inputs))


def test_the_loss_function_receives_the_output_object():
    model = tf.keras.Model(*build_estimate())
    model.compile(tf.train.GradientDescentOptimizer(0.01), lambda y, output: output.compute_squared_error(y), ["mae"])
    assert model.train_on_batch(FEATURES, FEATURES) == pytest.approx([5, 2])
    np.testing.assert_allclose(model.predict(FEATURES), 2 * 0.8 * FEATURES, rtol=1e-6)


def test_calling_the_model_returns_an_object_for_the_new_inputs():
    estimate = tf.keras.Model(*build_estimate())(tf.constant(FEATURES))
    assert tf.keras.backend.get_session().run(estimate.mean).tolist() == [[2], [6]]


def test_an_op_on_the_output_object_is_replayed_on_new_inputs():
    inputs, estimate = build_estimate()
    outputs = tf.keras.Model(inputs, tf.negative(estimate))(tf.constant(FEATURES))
    assert tf.keras.backend.get_session().run(outputs).tolist() == [[-2], [-6]]
