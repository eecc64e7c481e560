"""A partial run computes each node once."""

import pytest

import tf1compat as tf


def test_a_later_piece_is_fed_from_an_earlier_one_and_sees_the_same_random_draw():
    a, b = tf.placeholder(tf.float32, []), tf.placeholder(tf.float32, [])
    noise = tf.random_uniform([])
    first, second = noise + a, noise * b
    session = tf.Session()
    handle = session.partial_run_setup([first, second], [a, b])
    drawn = session.partial_run(handle, {"first": first}, {a: 0})["first"]
    assert session.partial_run(handle, second, {b: 2}) == 2 * drawn


def test_a_gradient_step_follows_its_forward_pass():
    x, weight = tf.Variable(3.0), tf.placeholder(tf.float32, [])
    square = x * x
    step = tf.train.GradientDescentOptimizer(0.5).minimize(square * weight)
    session = tf.Session()
    session.run(x.initializer)
    handle = session.partial_run_setup([square, step], [weight])
    assert session.partial_run(handle, square) == 9
    session.partial_run(handle, step, {weight: 2})
    assert session.run(x) == -3


def test_what_was_not_set_up_or_is_missing_or_repeated_is_refused():
    a, b = tf.placeholder(tf.float32, []), tf.placeholder(tf.float32, [])
    double, total = 2 * a, a + b
    session = tf.Session()
    handle = session.partial_run_setup([double, total], [a, b])
    assert session.partial_run(handle, double, {a: 1}) == 2
    for fetch, feeds in ((double, {}), (-a, {}), (total, {a: 1}), (total, {})):
        with pytest.raises(tf.errors.InvalidArgumentError):
            session.partial_run(handle, fetch, feeds)
