import copy
import pickle

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.graph.modes import modes
from tf1compat.runtime.policy import forced_tier


def test_a_tensor_shares_no_memory_with_the_arrays_that_go_in_and_out():
    source = np.ones(3, np.float32)
    tensor = tf.convert_to_tensor(source)
    source[0] = tensor.numpy()[1] = np.asarray(tensor)[2] = 5
    assert tensor.numpy().tolist() == [1, 1, 1]


def test_repeated_calls_distinguish_literals_that_compare_equal():
    ones = tf.ones([2])
    for _ in range(2):
        assert (tf.divide(ones, 0.0).numpy()[0], tf.divide(ones, -0.0).numpy()[0]) == (np.inf, -np.inf)
        assert [tf.identity(value).dtype for value in (1, 1.0, True)] == [tf.int32, tf.float32, tf.bool]
        assert tf.reshape(ones, [tf.constant(2), tf.constant(1)]).shape == (2, 1)


@pytest.mark.parametrize("tier", ["numpy", "compiled"])
def test_a_read_is_unaffected_by_later_updates(tier):
    variable, gradient = tf.Variable(tf.ones([200, 100])), tf.ones([200, 100])
    optimizer, reads = tf.train.GradientDescentOptimizer(1.0), []
    with forced_tier(tier):
        for _ in range(3):
            reads.append(variable.read_value())
            optimizer.apply_gradients([(gradient, variable)])
        reads.append(variable.read_value())
        variable.scatter_sub(tf.IndexedSlices(gradient[:1], [0]))
    assert [float(tensor[0, 0]) for tensor in (*reads, variable)] == [1, 0, -1, -2, -3]


def test_seeded_draws_equal_tensorflows():
    tf.set_random_seed(7)
    draws = [tf.random_uniform([]), tf.random_normal([]), tf.random_uniform([], seed=3), tf.random_uniform([], seed=3)]
    np.testing.assert_allclose(draws, [0.83445382, -2.2733312, 0.40108788, 0.70619488], rtol=1e-6)
    tf.set_random_seed(7)
    assert tf.random_uniform([], seed=3).numpy() == draws[2].numpy()


def test_variables_with_one_name_get_separate_slots():
    first, second = tf.Variable(1.0), tf.Variable(1.0)
    optimizer = tf.train.MomentumOptimizer(1.0, 0.5)
    optimizer.minimize(lambda: 2 * first + 3 * second)
    assert first.name == second.name
    assert [optimizer.get_slot(variable, "momentum").numpy() for variable in (first, second)] == [2, 3]


def test_get_variable_reuses_only_under_a_store_or_template():
    def get_weight():
        return tf.get_variable("weight", [])

    assert get_weight() is not get_weight()
    with tf.contrib.eager.EagerVariableStore().as_default():
        assert get_weight() is get_weight()
    template = tf.make_template("template", get_weight)
    assert template() is template() is template.trainable_variables[0]


def test_loops_and_tensor_arrays_are_differentiable():
    values = tf.constant([1.0, 2.0, 3.0])
    with tf.GradientTape() as tape:
        tape.watch(values)
        products = tf.scan(tf.multiply, values)
    assert tape.gradient(products, values).numpy().tolist() == [9, 4, 2]


def test_jacobians():
    matrix = tf.constant([[1.0, 2.0], [3.0, 4.0]])
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(matrix)
        squares = matrix * matrix
    np.testing.assert_array_equal(tape.jacobian(squares, matrix).numpy().reshape(4, 4), np.diag([2, 4, 6, 8]))
    np.testing.assert_array_equal(tape.batch_jacobian(squares, matrix), [np.diag([2, 4]), np.diag([6, 8])])


def test_custom_gradient_receives_the_variables_that_were_read():
    weight = tf.Variable(2.0)

    @tf.custom_gradient
    def scale(x):
        return x * weight, lambda dy, variables: (dy * 5, [dy * 7 for _ in variables])

    source = tf.constant(1.0)
    with tf.GradientTape() as tape:
        tape.watch(source)
        result = scale(source)
    assert [float(gradient) for gradient in tape.gradient(result, [source, weight])] == [5, 7]


def test_tensors_and_variables_are_copied_by_value():
    variable = tf.Variable([1.0])
    duplicate = copy.deepcopy(variable)
    variable.assign([2.0])
    assert duplicate.numpy() == [1]
    assert pickle.loads(pickle.dumps(tf.constant(["a"]))).numpy() == [b"a"]


def test_v2_equality_and_dimensions(monkeypatch):
    tensor = tf.constant([1, 2])
    assert (tensor == tf.constant([1, 2])) is False
    monkeypatch.setattr(modes, "tensor_equality", True)
    monkeypatch.setattr(modes, "integer_dimensions", True)
    assert (tensor == 2).numpy().tolist() == [False, True]
    assert list(map(type, tf.TensorShape([None, 2]))) == [type(None), int]
    assert tf.map_fn(tf.square, tensor).numpy().tolist() == [1, 4]


def test_v2_seeded_shuffle_continues_across_iterators(monkeypatch):
    monkeypatch.setattr(modes, "tf2", True)
    dataset = tf.data.Dataset.range(6).shuffle(6, seed=1)
    assert [list(map(int, dataset)) for _ in range(2)] == [[4, 5, 1, 2, 3, 0], [4, 3, 1, 5, 0, 2]]


def test_a_layers_regularization_loss_follows_its_variable():
    layer = tf.layers.Dense(1, kernel_regularizer=tf.reduce_sum)
    layer(tf.ones([1, 2]))
    layer.kernel.assign([[2.0], [3.0]])
    assert list(map(float, layer.losses)) == [5]
