"""Results that TensorFlow's recorded answers do not cover agree with mathematics."""

import numpy as np
import pytest

import tf1compat as tf

distributions = tf.contrib.distributions
bijectors = distributions.bijectors


@pytest.mark.parametrize(
    "make_bijector",
    [
        lambda: bijectors.Chain([bijectors.Ordered(), bijectors.Invert(bijectors.Ordered()), bijectors.Softsign()]),
        lambda: bijectors.RealNVP(1, lambda x, count: (tf.sin(x), x * tf.ones([count]))),
        lambda: bijectors.MaskedAutoregressiveFlow(lambda y: (None, tf.cumsum(y, exclusive=True) + 1)),
    ],
)
def test_forward_log_determinant_is_that_of_the_jacobian(make_bijector):
    bijector, x = make_bijector(), tf.constant([0.3, -0.5, 0.8])
    y = bijector.forward(x)
    jacobian = tf.stack([tf.gradients(element, x)[0] for element in tf.unstack(y)])
    actual, matrix = tf.Session().run([bijector.forward_log_det_jacobian(x, 1), jacobian])
    np.testing.assert_allclose(actual, np.linalg.slogdet(matrix)[1], rtol=1e-4)


def test_wishart_samples_average_to_the_mean():
    wishart = distributions.WishartFull(4.0, [[2.0, 0.5], [0.5, 1.0]])
    np.testing.assert_allclose(tf.Session().run(wishart.sample(4000, seed=1)).mean(0), [[8, 2], [2, 4]], atol=0.3)
