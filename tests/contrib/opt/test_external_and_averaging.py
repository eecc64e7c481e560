"""SciPy's optimizers on a graph, and saving moving averages in place of variables."""

import numpy as np
import pytest

import tf1compat as tf

opt = tf.contrib.opt


def minimum(interface, variable, **options):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        interface.minimize(session, **options)
        return session.run(variable)


@pytest.mark.parametrize("use_resource", [False, True])
def test_scipy_finds_a_bounded_minimum_and_reports_each_loss(use_resource):
    x, target = tf.Variable([[7.0, 7.0]], use_resource=use_resource), tf.placeholder(tf.float32)
    tf.Variable(1.0, name="unused")
    loss, losses = tf.reduce_sum(tf.square(x - target)), []
    interface = opt.ScipyOptimizerInterface(loss, var_to_bounds={x: ([0, 3], 9)}, options={"maxiter": 50})
    found = minimum(interface, x, feed_dict={target: 2}, fetches=[loss], loss_callback=losses.append)
    np.testing.assert_allclose(found, [[2, 3]], atol=1e-4)
    assert (losses[0], losses[-1]) == pytest.approx((50, 1))


def test_scipy_keeps_to_constraints():
    x = tf.Variable([7.0, 7.0], dtype=tf.float64)
    interface = opt.ScipyOptimizerInterface(
        tf.reduce_sum(x * x), equalities=[x[1] - 1], inequalities=[x[0] - 2], method="SLSQP"
    )
    np.testing.assert_allclose(minimum(interface, x), [2, 1], atol=1e-6)


def test_the_swapping_saver_stores_the_average_under_the_variable_s_name(tmp_path):
    x = tf.Variable(4.0, name="x")
    optimizer = opt.MovingAverageOptimizer(tf.train.GradientDescentOptimizer(2.0), 0.5)
    step = optimizer.minimize(1 * x)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step)
        saved = tf.train.load_checkpoint(optimizer.swapping_saver().save(session, str(tmp_path / "model")))
    assert (saved.get_tensor("x"), saved.get_tensor("x/ExponentialMovingAverage")) == (3, 2)
