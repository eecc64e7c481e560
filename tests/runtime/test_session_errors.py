"""Mistakes raise TF's class at TF's moment, naming the node and the line that built it."""

import numpy as np
import pytest

import tf1compat as tf

HERE = r"was built at test_session_errors\.py:\d+: .*"


def test_an_unfed_placeholder():
    x = tf.placeholder(tf.float32, [None, 784], name="x")
    with pytest.raises(
        tf.errors.InvalidArgumentError, match=rf"(?s)'x' \(float32, shape \[\?, 784\]\).*{HERE}placeholder"
    ):
        tf.Session().run(x + 1)


@pytest.mark.parametrize(
    ("value", "error"), [(np.ones((2, 3)), ValueError), (["a", "b"], ValueError), ([[1], [2, 3]], ValueError)]
)
def test_a_feed_of_the_wrong_shape_or_type(value, error):
    x = tf.placeholder(tf.float32, [2], name="x")
    with pytest.raises(error, match=rf"(?s)'x:0'.*{HERE}placeholder"):
        tf.Session().run(x + 1, {x: value})


def test_a_tensor_as_a_feed():
    x = tf.placeholder(tf.float32)
    with pytest.raises(TypeError, match=r"cannot be a tf\.Tensor"):
        tf.Session().run(x, {x: x + 1})


def test_an_uninitialised_variable(tier):
    w = tf.Variable(1.0, name="w")
    with pytest.raises(tf.errors.FailedPreconditionError, match=rf"(?s)uninitialized value w.*{HERE}Variable"):
        tf.Session().run(w * 2)


def test_shapes_that_clash_only_at_run_time(tier):
    a, b = tf.placeholder(tf.float32), tf.placeholder(tf.float32)
    product = tf.matmul(a, b)
    for left in (np.ones((2, 3)), np.ones(2)):
        with pytest.raises(tf.errors.InvalidArgumentError, match=rf"{HERE}matmul") as caught:
            tf.Session().run(product, {a: left, b: np.ones((2, 2))})
        assert caught.value.op is product.op


def test_a_closed_session():
    one = tf.constant(1)
    with tf.Session() as session:
        assert session.run(one) == 1
    with pytest.raises(RuntimeError, match="closed Session"):
        session.run(one)


def test_a_tensor_from_another_graph():
    with tf.Graph().as_default():
        foreign = tf.constant(1)
    local = tf.constant(2)
    for action in (lambda: local + foreign, lambda: tf.Session().run(foreign)):
        with pytest.raises(ValueError, match=rf"{HERE}constant"):
            action()
    with pytest.raises(TypeError, match="feed_dict key"):
        tf.Session().run(local, {foreign: 1})


def test_a_timeout_ends_a_loop(tier):
    endless = tf.while_loop(lambda x: x < 1, lambda x: x * 0.5, [0.5])
    with pytest.raises(tf.errors.DeadlineExceededError):
        tf.Session().run(endless, options=tf.RunOptions(timeout_in_ms=50))


def test_a_callable_checks_its_arguments():
    x = tf.placeholder(tf.int32)
    double = tf.Session().make_callable({"y": x * 2}, [x])
    assert double(4) == {"y": 8}
    with pytest.raises(TypeError):
        double()


def test_a_missing_name_says_so():
    with pytest.raises(AttributeError, match=r"'tf\.nn' has no attribute 'nothing': tf1compat does not provide it"):
        _ = tf.nn.nothing


def test_an_invalid_constant_index_is_an_invalid_argument_in_both_tiers(tier):
    x = tf.placeholder(tf.float32, None)
    with pytest.raises(tf.errors.InvalidArgumentError):
        tf.Session().run(x[0, 0, 0], {x: [1.0, 2.0]})
