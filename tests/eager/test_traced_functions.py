import numpy as np
import pytest

import tf1compat as tf
from tf1compat.runtime.policy import forced_tier


def test_traces_are_keyed_by_dtype_shape_and_python_value():
    traced = []

    @tf.function
    def scale(values, factor=1):
        traced.append(factor)
        return values * factor

    for values, factor in [([1], 2), ([5], 2), ([1], 3), ([1, 2], 3)]:
        assert scale(np.array(values), factor=factor).numpy()[0] == values[0] * factor
    assert traced == [2, 3, 3]


def test_each_instance_has_its_own_variables_and_traces():
    class Counter:
        count = None

        @tf.function
        def add(self, amount):
            if self.count is None:
                self.count = tf.Variable(amount * 10)
            return self.count.assign_add(amount)

    first, second = Counter(), Counter()
    assert [int(counter.add(tf.constant(n))) for counter, n in [(first, 1), (second, 2), (first, 3)]] == [11, 22, 14]


def test_only_defun_may_create_variables_unconditionally():
    def increment():
        return tf.Variable(0).assign_add(1)

    with pytest.raises(ValueError, match="first call"):
        tf.function(increment)()
    function = tf.contrib.eager.defun(increment)
    assert [int(function()), int(function())] == [1, 2]


@pytest.mark.parametrize("tier", ["numpy", "compiled"])
def test_effects_in_branches_and_loops_run_in_program_order(tier):
    digits = tf.Variable(0)

    def append(digit):
        digits.assign(digits * 10 + digit)

    @tf.function
    def write_digits(count):
        append(9)
        for index in tf.range(count):
            if index > 0:
                append(index)
            else:
                append(7)
        before_last = digits.read_value()
        append(8)
        return before_last

    with forced_tier(tier):
        assert (int(write_digits(tf.constant(3))), int(digits)) == (9712, 97128)


def compute_power(base, count):
    result = tf.ones_like(base)
    for _ in tf.range(count):
        result *= base
    return result


@pytest.mark.parametrize("read_in_loop", [False, True])
def test_a_tape_differentiates_a_function_with_a_loop(read_in_loop):
    base = tf.Variable(2.0)
    with tf.GradientTape() as tape:
        result = tf.function(compute_power)(base if read_in_loop else base + 0, tf.constant(3))
    assert tape.gradient(result, base).numpy() == 12


def test_the_gradient_uses_the_random_values_of_the_forward_call():
    source = tf.ones([64])
    with tf.GradientTape() as tape:
        tape.watch(source)
        result = tf.function(lambda x: tf.nn.dropout(x, rate=0.5))(source)
    np.testing.assert_array_equal(tape.gradient(result, source), result)


def test_second_derivative_through_a_function():
    source, cube = tf.Variable(2.0), tf.function(lambda x: x * x * x)
    with tf.GradientTape() as outer:
        with tf.GradientTape() as inner:
            result = cube(source)
        slope = inner.gradient(result, source)
    assert outer.gradient(slope, source).numpy() == 12


def test_a_function_runs_without_the_requested_device():
    @tf.function
    def double(value):
        with tf.device("/gpu:7"):
            return value * 2

    assert double(tf.constant(2)).numpy() == 4


def test_a_leaked_symbolic_tensor_is_rejected():
    leaked = []
    tf.function(leaked.append)(tf.constant(1))
    with pytest.raises(TypeError, match="outside"):
        tf.square(leaked[0])


def test_a_function_iterates_over_datasets_and_iterators():
    @tf.function
    def add_until(elements, limit):
        total = tf.constant(0, tf.int64)
        for element in elements:
            if element >= limit:
                break
            total += element
        return total

    dataset = tf.data.Dataset.range(10)
    iterator = iter(dataset)
    assert [int(add_until(dataset, 4)), int(add_until(dataset, 4)), int(add_until(iterator, 3))] == [6, 6, 3]
    assert int(next(iterator)) == 4


def test_a_wrapped_function_runs_only_what_its_results_need():
    def accumulate(amount):
        total = tf.get_variable("total", initializer=1.0)
        total.assign(100.0)
        return tf.identity(total.assign_add(amount), name="result")

    function = tf.wrap_function(accumulate, [tf.TensorSpec([], tf.float32, "amount")])
    assert [float(function(2.0)), float(function.prune("amount:0", "result:0")(3.0))] == [3, 6]
    assert float(tf.function(lambda: function(4.0))()) == 10
