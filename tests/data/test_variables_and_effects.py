"""Dataset functions see variables change, and their effects run. The expected values are TF 1.15's."""

import numpy as np
import pytest

import tf1compat as tf

Dataset = tf.data.Dataset


def read_elements(dataset, count, between=()):
    """Return `count` elements, or the class of each one's error, running `between` after each."""
    iterator = dataset.make_initializable_iterator()
    element, values = iterator.get_next(), []
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(iterator.initializer)
        for _ in range(count):
            try:
                values.append(np.asarray(session.run(element)).tolist())
            except tf.errors.OpError as error:
                values.append(type(error))
            session.run(between)
    return values


@pytest.mark.parametrize("use_resource", [False, True])
@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        (lambda data, v: data.map(lambda x: v), [0, 5, 10]),
        (lambda data, v: data.filter(lambda x: x >= v), [0, 5, 10]),
        (lambda data, v: data.map(lambda x: x + v).map(tf.negative).batch(2), [[0, -1], [-7, -8], [-14, -15]]),
        (lambda data, v: data.flat_map(lambda _: Dataset.range(2).map(lambda x: x + v)), [0, 6, 10]),
        (lambda data, v: data.map(lambda x: tf.cond(x > 0, lambda: v * 2, lambda: v - 1)), [-1, 10, 20]),
    ],
    ids=["returned", "filter", "batched", "nested", "cond"],
)
def test_a_function_reads_the_current_value_of_a_variable(transform, expected, use_resource):
    variable = tf.Variable(np.int64(0), use_resource=use_resource)
    assert read_elements(transform(Dataset.range(50), variable), 3, variable.assign_add(5)) == expected


def test_a_tensor_computed_from_a_variable_is_read_once():
    variable = tf.Variable(np.int64(1))
    doubled = variable * 2
    assert read_elements(Dataset.range(9).map(lambda x: doubled), 3, variable.assign_add(5)) == [2, 2, 2]


def test_an_imported_function_reads_the_current_value_of_a_ref_variable():
    variable = tf.Variable(np.int64(0))
    iterator = Dataset.range(9).map(lambda x: x + variable).make_initializable_iterator()
    names = [node.name for node in (variable.initializer, iterator.initializer, iterator.get_next())]
    update_name, graph_def = variable.assign_add(5).name, tf.get_default_graph().as_graph_def()
    with tf.Graph().as_default(), tf.Session() as session:
        tf.import_graph_def(graph_def, name="")
        values = [session.run(name) for name in (*names, update_name, names[-1])]
    assert values[2:] == [0, 5, 6]


def update_in_sequence(variable, x):
    before = variable + 0
    variable.assign_add(1)
    between = variable + 0
    variable.assign(variable * 2)
    return before, between, variable + 0


def update_in_branch(variable, x):
    def add_ten():
        variable.assign_add(10)
        return x

    variable.assign_add(1)
    tf.cond(x % 2 < 1, add_ten, lambda: x)
    return variable + 0


def update_in_loop(variable, x):
    def add_ten(index):
        variable.assign_add(10)
        return index + 1

    variable.assign_add(1)
    tf.while_loop(lambda index: index < x, add_ten, [np.int64(0)])
    return variable + 0


@pytest.mark.parametrize(
    ("update", "expected"),
    [
        (update_in_sequence, [[0, 1, 2], [2, 3, 6], [6, 7, 14]]),
        (update_in_branch, [11, 12, 23]),
        (update_in_loop, [1, 12, 33]),
    ],
)
def test_updates_run_in_program_order(update, expected):
    variable = tf.Variable(np.int64(0), use_resource=True)
    assert read_elements(Dataset.range(9).map(lambda x: update(variable, x)), 3) == expected


@pytest.mark.parametrize(
    "check",
    [
        lambda x: tf.Assert(tf.not_equal(x, 1), [x]),
        lambda x: tf.assert_none_equal(x, np.int64(1)),
        lambda x: tf.check_numerics(1 / tf.cast(x - 1, tf.float32), "division by zero"),
    ],
    ids=["Assert", "assert_none_equal", "check_numerics"],
)
def test_an_unused_assertion_fails_its_own_element(check):
    def pass_through(x):
        check(x)
        return x

    assert read_elements(Dataset.range(50).map(pass_through), 3) == [0, tf.errors.InvalidArgumentError, 2]


def test_an_unused_py_func_runs_only_if_it_is_stateful():
    calls = []

    def record_calls(x):
        tf.py_func(lambda value: calls.append(int(value)), [x], [])
        tf.py_func(lambda value: calls.append("stateless"), [x], [], stateful=False)
        return x

    assert read_elements(Dataset.range(9).map(record_calls), 3) == calls == [0, 1, 2]


def test_python_control_flow_on_tensors_is_converted():
    def add_smaller_numbers(x):
        for index in tf.range(x):
            x += index
        return x

    dataset = Dataset.range(9).filter(lambda x: x > 1 and x < 4).map(add_smaller_numbers)
    assert read_elements(dataset, 3) == [3, 6, tf.errors.OutOfRangeError]


def test_a_functions_summaries_stay_out_of_the_outer_graph():
    Dataset.range(2).map(lambda x: tf.summary.scalar("x", x))
    assert tf.summary.merge_all() is None
