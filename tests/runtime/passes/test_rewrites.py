"""Each pass applies where it should, and gives the results of the same plan without that pass."""

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.runtime import plan
from tf1compat.runtime.ir.printer import format_program
from tf1compat.runtime.policy import forced_tier

RANDOM = np.random.RandomState(0)
SEQUENCES = RANDOM.randn(24, 3, 4)


def run_twice(fetches, feeds):
    """Return the results of two runs, and the program of their single region as it is traced."""
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        results = [value for _ in range(2) for value in session.run(fetches, feeds)]
        (region,) = list(session._plans.values())[-1].executor.stages
        return results, format_program(region.optimized_program)


def run_without(pass_names, fetches, feeds):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("REWRITE_PASSES", "EXECUTABLE_PASSES"):
            patch.setattr(plan, name, [apply for apply in getattr(plan, name) if apply.__name__ not in pass_names])
        return run_twice(fetches, feeds)


def assert_same_results(results, expected, tolerance=1e-9):
    for result, value in zip(results, expected, strict=True):
        np.testing.assert_allclose(result, value, rtol=tolerance, atol=1e-12)


def assert_pass_applies(pass_name, marker, fetches, feeds):
    """`marker` is in the printed program only with the pass, which changes no result. Return that program."""
    results, listing = run_twice(fetches, feeds)
    expected, listing_without = run_without([pass_name], fetches, feeds)
    assert marker in listing
    assert marker not in listing_without
    assert_same_results(results, expected, 1e-7 if pass_name == "insert_barriers" else 1e-9)
    return listing


def recurrence(transposed=False):
    weights = tf.Variable(RANDOM.randn(*(4, 8)[:: 1 if transposed else -1]) / 3)
    return weights, lambda state, x: tf.tanh(tf.matmul(tf.concat([x, state], 1), weights, transpose_b=transposed))


def test_the_log_of_a_softmax_is_finite(tier):
    x = tf.placeholder(tf.float32, [2])
    assert tf.Session().run(tf.log(tf.nn.softmax(x)), {x: [0, 200]}).tolist() == [-200, 0]


def test_log_and_softmax_are_fused_in_a_loop_body(tier):
    _, result = tf.while_loop(lambda i, _: i < 2, lambda i, x: (i + 1, tf.log(tf.nn.softmax(x))), (0, SEQUENCES[0]))
    assert_pass_applies("fuse_log_softmax", "Call LogSoftmax", [result], {})


def test_argmax_looks_through_monotonic_functions_where_tensorflow_does(tier):
    x = tf.placeholder(tf.float32, [3])
    saturated, constant = tf.tanh(tf.sigmoid(x)), tf.sigmoid(tf.constant([20.0, 40.0, 30.0]))
    largest, smallest = tf.argmax(saturated), tf.argmax(tf.erfc(x + 0), output_type=tf.int32)
    with tf.Session() as session:
        assert session.run([largest + 0, smallest + 0, tf.argmax(constant) + 0], {x: [25, 40, 20]}) == [1, 2, 0]
        assert session.run(largest, {x: [25, 40, 20]}) == 0
        assert session.run([largest + 0, saturated], {x: [25, 40, 20]})[0] == 0


def test_the_mean_of_moments_is_correctly_rounded(tier):
    x, data = tf.placeholder(tf.float32, [None, 8]), np.float32(256 + np.random.RandomState(0).rand(500, 8))
    mean, _ = tf.Session().run(tf.nn.moments(x, [0]), {x: data})
    np.testing.assert_array_equal(mean, data.mean(0, np.float64).astype(np.float32))


@pytest.mark.parametrize("axes", [(0, 1, 2), (0, 2, 3)])
def test_batch_norm_gradients_agree_between_tiers_for_a_large_mean(axes):
    data = np.float32(256 + np.random.RandomState(1).rand(10, 7, 7, 7))
    x = tf.placeholder(tf.float32, data.shape)
    normalized = tf.nn.batch_normalization(x, *tf.nn.moments(x, axes, keep_dims=True), None, None, 1e-3)
    gradients, results = tf.gradients(normalized, x), []
    for tier_name in ("numpy", "compiled"):
        with forced_tier(tier_name):
            results.append(tf.Session().run(gradients, {x: data}))
    np.testing.assert_allclose(*results, rtol=0, atol=5e-6)


def test_a_write_whose_flow_is_discarded_is_seen_by_later_reads(tier):
    x, array = tf.placeholder(tf.float32, [3]), tf.TensorArray(tf.float32, 3, element_shape=[])

    def body(i):
        with tf.control_dependencies([array.write(i, x[i] * 2).flow]):
            return i + 1

    with tf.control_dependencies([tf.while_loop(lambda i: i < 3, body, [0])]):
        stacked = array.stack()
    assert tf.Session().run(stacked, {x: [1, 2, 3]}).tolist() == [2, 4, 6]


def build_loop_gradients(length, transposed=False):
    (weights, cell), x, count = recurrence(transposed), tf.constant(SEQUENCES), tf.placeholder(tf.int32, [])
    _, last = tf.while_loop(lambda i, _: i < count, lambda i, h: (i + 1, cell(h, x[i])), (0, x[-1]))
    return tf.gradients(last, [weights, x]), {count: length}


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("length", [0, 5])
def test_a_loops_weight_gradient_is_one_product(tier, transposed, length):
    listing = assert_pass_applies(
        "hoist_weight_gradients", "Call TapeProduct", *build_loop_gradients(length, transposed)
    )
    assert listing.rindex("While(") < listing.index("Call TapeProduct")


def test_a_loops_weight_is_transposed_before_it(tier):
    listing = assert_pass_applies("hoist_weight_transposes", "Call TransposedRows", *build_loop_gradients(5))
    assert listing.rindex("Call TransposedRows") < listing.rindex("While(")


@pytest.mark.parametrize(
    ("pass_name", "marker"),
    [
        ("merge_weight_gradients", "Call SumOfProducts"),
        ("transpose_shared_weights", "Call TransposedRows"),
        ("reroll_loops", "Scan("),
    ],
)
def test_passes_apply_to_an_unrolled_recurrence(tier, pass_name, marker):
    (weights, cell), x = recurrence(), tf.placeholder(tf.float64, [24, None, 4])
    state = x[0]
    for inputs in tf.unstack(x):
        state = cell(state, inputs)
    assert_pass_applies(pass_name, marker, tf.gradients(state, [weights]), {x: SEQUENCES})


@pytest.mark.parametrize("extra", ["nothing", "dropout", "lookup", "cond", "skip", "growth"])
def test_an_unrolled_recurrence_is_rolled_up(tier, extra):
    (weights, cell), x = recurrence(), tf.placeholder(tf.float64, [24, None, 4])
    ids, table = tf.placeholder(tf.int32, [24]), tf.Variable(RANDOM.randn(5, 4))
    states = [tf.zeros_like(x[0])] * 2
    variants = {
        "nothing": lambda inputs, index, time: inputs,
        "dropout": lambda inputs, index, time: tf.nn.dropout(inputs, rate=0.5, seed=time + 1),
        "lookup": lambda inputs, index, time: inputs + tf.gather(table, index),
        "cond": lambda inputs, index, time: tf.cond(index > 1, lambda: inputs @ weights[:4], lambda: -inputs),
        "skip": lambda inputs, index, time: inputs + states[-2],
        "growth": lambda inputs, index, time: inputs + tf.reduce_sum(tf.tile(inputs, [time + 1, 1]), 0) / 50,
    }
    for given in zip(tf.unstack(x), tf.unstack(ids), range(24)):
        states.append(cell(states[-1], variants[extra](*given)))
    loss = tf.reduce_sum(tf.square(tf.concat(states, 1)))
    slopes = tf.gradients(loss, [weights, x, table], unconnected_gradients="zero")
    fetches = [loss, states[7], *map(tf.convert_to_tensor, slopes)]
    feeds = {x: SEQUENCES, ids: np.arange(24) % 5}
    results, listing = run_twice(fetches, feeds)
    assert "Call SumOfProducts" in listing
    assert listing.count("Scan(") >= 2
    with forced_tier("numpy"):
        expected, _ = run_without([apply.__name__ for apply in plan.REWRITE_PASSES], fetches, feeds)
    assert_same_results(results, expected)


@pytest.mark.parametrize("optimizer", [tf.train.AdamOptimizer, tf.train.RMSPropOptimizer, tf.train.FtrlOptimizer])
def test_large_variables_updated_in_turn_get_the_same_values(optimizer):
    first, second = (tf.Variable(RANDOM.randn(128, 128) / 10) for _ in range(2))
    loss = tf.reduce_sum(tf.tanh(tf.tanh(tf.constant(RANDOM.randn(4, 128)) @ first) @ second))
    with tf.control_dependencies([optimizer(0.01).minimize(loss)]):
        fetches = [tf.identity(variable) for variable in tf.global_variables()]
    with forced_tier("numpy"):
        expected, _ = run_twice(fetches, {})
    with forced_tier("compiled"):
        listing = assert_pass_applies("insert_barriers", "Barrier(", fetches, {})
        assert_same_results(run_twice(fetches, {})[0], expected, 1e-7)
    assert listing.rindex("Call Vjp") < listing.index("Barrier(") < listing.index("UpdateVariable Apply")


def test_a_failed_check_in_a_rolled_step_is_reported(tier):
    ids, table = tf.placeholder(tf.int32, [40]), tf.constant([1.0, 2.0])
    total = 0.0
    for index in tf.unstack(ids):
        total = tf.sin(total + tf.gather(table, index))
    with pytest.raises(tf.errors.InvalidArgumentError, match="17"):
        tf.Session().run(total, {ids: [0] * 20 + [17] + [1] * 19})
