"""What is compiled, when, and into how many executables."""

import subprocess
import sys

import jax
import numpy as np
import pytest

import tf1compat as tf
from tf1compat.runtime.policy import forced_tier
from tf1compat.runtime.xla.options import get_compiler_options

IMAGES = np.random.RandomState(0).rand(64, 200).astype(np.float32)


def classifier():
    x, labels = tf.placeholder(tf.float32, [None, 200]), tf.placeholder(tf.int32, [None])
    hidden = tf.nn.dropout(tf.layers.dense(x, 200, tf.nn.relu), rate=0.2)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, tf.layers.dense(hidden, 10))
    train = tf.train.AdamOptimizer().minimize(tf.check_numerics(loss, "loss"), tf.train.create_global_step())
    return loss, train, lambda count=64: {x: IMAGES[:count], labels: np.arange(count) % 10}


def started():
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session


def parts(session):
    return list(session._plans.values())[-1].executor.stages


def test_a_training_step_is_one_executable_compiled_once(plans):
    loss, train, feed = classifier()
    session = started()
    losses = [session.run([loss, train], feed())[0] for _ in range(30)]
    assert losses[-1] < losses[0]
    assert len(parts(session)) == 1
    assert [plan.compiles.total() for plan in plans] == [0, 1]


def test_summaries_and_prints_do_not_split_the_step(plans, capsys):
    loss, train, feed = classifier()
    tf.summary.scalar("loss", tf.Print(loss, [loss], "loss is "))
    tf.summary.histogram("weights", tf.trainable_variables()[0])
    session, fetches = started(), [tf.summary.merge_all(), train]
    for _ in range(4):
        session.run(fetches, feed())
    assert [type(part).__name__ for part in parts(session)] == ["Region", "HostSegment"]
    assert plans[-1].compiles.total() == 1
    assert capsys.readouterr().err.count("loss is [") == 4


def test_a_new_shape_compiles_once_and_a_grown_graph_not_at_all(plans):
    loss, train, feed = classifier()
    session = started()
    for count in (64, 48) * 10:
        session.run(train, feed(count))
        loss += 1
    assert plans[-1].compiles.total() == 2


def test_ever_changing_shapes_do_not_keep_compiling(plans):
    _, train, feed = classifier()
    session = started()
    for count in [*range(10, 60), *range(10, 60)]:
        session.run(train, feed(count))
    assert plans[-1].compiles.total() <= 2


def test_a_loop_over_ever_changing_shapes_does_not_keep_compiling(plans):
    memory = tf.placeholder(tf.float32, [None, 8])
    _, total = tf.while_loop(lambda i, _: i < 200, lambda i, x: (i + 1, tf.tanh(x + memory)), (0, memory))
    session = tf.Session()
    for rows in [*[3] * 8, *range(4, 30)] * 2:
        assert session.run(total, {memory: np.zeros((rows, 8))}).shape == (rows, 8)
    assert plans[-1].compiles.total() <= 2


def test_a_ragged_step_computes_what_numpy_does():
    x = tf.placeholder(tf.float32, [None, None, 3])
    tf.set_random_seed(1)
    outputs, _ = tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(4), x, dtype=tf.float32)
    loss = tf.reduce_mean(tf.square(tf.boolean_mask(outputs, x[:, :, 0] > 0) - 0.5))
    train = tf.train.MomentumOptimizer(0.1, 0.5).minimize(loss)
    batches = [np.random.RandomState(n).randn(4, 5 + n % 19, 3) for n in range(150)]

    def losses():
        session = started()
        return [session.run([loss, train], {x: batch})[0] for batch in batches]

    with forced_tier("numpy"):
        expected = losses()
    np.testing.assert_allclose(losses(), expected, rtol=1e-3)


def test_ops_added_in_a_loop_never_compile_and_plans_stay_bounded(plans):
    total = tf.Variable(0.0)
    session = started()
    for _ in range(600):
        session.run(tf.assign_add(total, 1.0))
    assert session.run(total) == 600
    assert not any(plan.compiles for plan in plans)
    assert len(session._plans) <= 256


def test_a_small_loop_inside_a_step_compiles(tier):
    limit = tf.placeholder(tf.int32, [])
    _, total = tf.while_loop(lambda i, _: i < limit, lambda i, x: (i + 1, 0.5 * x + 1), (0, 0.0))
    assert tf.Session().run(total, {limit: 3}) == 1.75


def test_a_fed_flag_picks_its_branch_without_running_the_other(tier):
    flag, x = tf.placeholder(tf.bool, []), tf.placeholder(tf.float32, [None])
    result = tf.cond(flag, lambda: tf.reshape(x, [2, -1]), lambda: x[None])
    with tf.Session() as session:
        assert session.run(result, {flag: False, x: [1, 2, 3]}).tolist() == [[1, 2, 3]]
        assert session.run(result, {flag: True, x: [1, 2]}).tolist() == [[1], [2]]


def test_a_size_from_a_variable_follows_the_variable(tier):
    size = tf.Variable(1)
    ones, grow = tf.ones([size]) * 2, size.assign_add(1)
    session = started()
    for count in (1, 2, 3):
        assert session.run(ones).tolist() == [2] * count
        session.run(grow)


def test_a_variable_may_change_shape(tier):
    rows = tf.Variable([1.0], validate_shape=False)
    total, grow = tf.reduce_sum(rows), tf.assign(rows, tf.concat([rows, rows], 0), validate_shape=False)
    session = started()
    assert [(session.run(total), session.run(grow).size) for _ in range(3)] == [(1, 2), (2, 4), (4, 8)]


def test_no_jax_setting_changes_and_callbacks_see_the_users_own(tier):
    seen = []
    x = tf.placeholder(tf.float64, [])
    echoed = tf.py_func(lambda v: seen.append(jax.config.jax_enable_x64) or v, [x * 2], tf.float64)
    assert tf.Session().run(echoed + 2.0**-40, {x: 0.5}) == 1 + 2.0**-40
    assert seen == [False]
    assert jax.numpy.ones(1).dtype == np.float32


def test_starting_jax_leaves_numpys_seeded_stream_and_the_environment_alone():
    program = """
import os, sys, numpy as np, tf1compat as tf
from tf1compat.runtime.policy import forced_tier
np.random.seed(0)
environment, x = dict(os.environ), tf.placeholder(tf.float32, [])
assert tf.Session().run(x + 1, {x: 1}) == 2 and "jax" not in sys.modules
with forced_tier("compiled"):
    assert tf.Session().run(x + 1, {x: 1}) == 2 and "jax" in sys.modules
assert np.random.rand() == np.random.RandomState(0).rand()
assert os.environ.get("XLA_FLAGS") == environment.get("XLA_FLAGS")
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("single_threaded", [False, True])
def test_xla_knows_our_options(single_threaded):
    compiled = jax.jit(lambda x: x + 1).lower(1.0).compile(get_compiler_options("cpu", single_threaded))
    assert compiled(1.0) == 2


def test_a_chain_of_100_000_ops_runs_and_differentiates():
    y = x = tf.placeholder(tf.float64, [])
    for _ in range(100_000):
        y = tf.raw_ops.Neg(x=y)
    assert tf.Session().run(y, {x: 3}) == 3
    x = y
    for _ in range(3000):
        y = -y
    assert tf.Session().run(tf.gradients(y, x), {x: 3}) == [1]


@pytest.mark.parametrize("length", [0, 16, 40])
def test_a_loop_without_a_bound_fills_a_dynamic_array_in_its_executable(plans, length):
    limit, array = tf.placeholder(tf.float32, []), tf.TensorArray(tf.float32, 0, dynamic_size=True, element_shape=[])
    loop = tf.while_loop(lambda i, x, a: x < limit, lambda i, x, a: (i + 1, x + 1, a.write(i, x * x)), [0, 0.0, array])
    with forced_tier("compiled"):
        assert tf.Session().run(loop[2].stack(), {limit: length}).tolist() == [x * x for x in range(length)]
    assert not plans[-1].uncompiled


def test_a_large_table_stays_on_the_host_while_the_tiers_alternate():
    ids, table = tf.placeholder(tf.int32, [None]), tf.Variable(tf.zeros([40_000, 64]))
    update, session = tf.scatter_add(table, ids, tf.ones_like(tf.gather(table, ids))).op, started()
    for _ in range(4):
        session.run(update, {ids: np.arange(100)})
    assert not isinstance(session._state.variables.arrays[table.op], np.ndarray)
    for count in range(1, 4):
        session.run(update, {ids: np.arange(count)})
        session.run(update, {ids: np.arange(100)})
        assert isinstance(session._state.variables.arrays[table.op], np.ndarray)
    assert session.run(table)[[0, 99, 100], 0].tolist() == [10, 7, 0]
