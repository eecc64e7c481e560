"""Variables are donated to executables. No error, interrupt, thread or shared array may lose or change one."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.runtime import policy


def started():
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session


def interrupted(action, delay):
    timer = threading.Timer(delay, os.kill, [os.getpid(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        while True:
            action()
    timer.join()


def test_a_failed_check_holds_back_the_writes_behind_it(tier):
    table, steps = tf.Variable(np.ones((4, 2), np.float32)), tf.Variable(0)
    ids = tf.placeholder(tf.int32, [2])
    train = tf.train.GradientDescentOptimizer(1.0).minimize(tf.reduce_sum(tf.gather(table, ids)), steps)
    session = started()
    session.run(train, {ids: [0, 1]})
    with pytest.raises(tf.errors.InvalidArgumentError, match="7"):
        session.run(train, {ids: [2, 7]})
    assert session.run(table)[:, 0].tolist() == [0, 0, 1, 1]
    assert session.run(steps) == 1


def test_a_failed_check_stops_its_loop(tier):
    count = tf.Variable(0)

    def body(i):
        with tf.control_dependencies([tf.Assert(i < 3, ["stopped at", i])]):
            with tf.control_dependencies([count.assign_add(1)]):
                return i + 1

    session = started()
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"\[stopped at\] \[3\]"):
        session.run(tf.while_loop(lambda i: i < 10, body, [0]))
    assert session.run(count) == 3


def test_ctrl_c_leaves_every_variable_at_the_same_step(tier):
    a, b = tf.Variable(tf.zeros([20_000])), tf.Variable(tf.zeros([20_000]))
    step = tf.group(a.assign_add(tf.ones([20_000])), b.assign_add(tf.ones([20_000])))
    session = started()
    session.run(step)
    for trial in range(60):
        interrupted(lambda: session.run(step), 0.0005 + trial * 1e-5)
        np.testing.assert_array_equal(*session.run([a, b]))


def test_ctrl_c_stops_an_endless_loop(tier):
    count = tf.Variable(0, dtype=tf.int64)
    running = tf.placeholder(tf.bool, [])
    loop = tf.while_loop(lambda _: running, lambda _: count.assign_add(1) + 0, [np.int64(0)])
    session = started()
    session.run(loop, {running: False})
    interrupted(lambda: session.run(loop, {running: True}), 0.3)
    assert session.run(count) > 0


def test_threads_lose_no_update(tier):
    total = tf.Variable(tf.zeros([1000]))
    add, read = total.assign_add(tf.ones([1000])).op, tf.reduce_max(total) - tf.reduce_min(total)
    session = started()
    with ThreadPoolExecutor(4) as pool:
        spreads = list(pool.map(lambda _: (session.run(add), session.run(read))[1], range(1000)))
    assert set(spreads) == {0}
    assert set(session.run(total)) == {1000}


def test_a_blocked_py_func_holds_up_no_other_thread(tier):
    value, released = tf.Variable(1.0), threading.Event()
    waited = tf.py_func(lambda v: np.bool_(released.wait(20)), [value * 2], tf.bool)
    session, update = started(), value.assign(5.0)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(session.run, waited)
        assert session.run(update) == 5
        released.set()
        assert waiting.result()


@pytest.mark.parametrize("through", [tf.identity, tf.transpose, lambda x: x + 0])
def test_editing_a_fed_array_afterwards_changes_nothing(tier, through):
    fed = tf.placeholder(tf.float32, [512, 512])
    stored = tf.Variable(tf.zeros([512, 512]))
    assign, session = stored.assign(through(fed)).op, started()
    for _ in range(3):
        array = np.ones((512, 512), np.float32)
        session.run(assign, {fed: array})
        array[:] = 7
        assert session.run(stored).max() == 1


def test_fetched_arrays_belong_to_the_caller(tier):
    v = tf.Variable(tf.zeros([1000]))
    add, session = v.assign_add(tf.ones([1000])), started()
    history = [session.run(add) for _ in range(3)]
    history[-1] += 10
    assert [h[0] for h in history] == [1, 2, 13]
    assert session.run(v)[0] == 3


def test_a_sparse_update_edits_in_place_only_what_nothing_else_sees(tier):
    table, twin = tf.Variable(tf.zeros([4, 2]), use_resource=True), tf.Variable(tf.zeros([4, 2]))
    before = table.read_value()[:2]
    with tf.control_dependencies([before]):
        update = tf.scatter_add(table, [0], [[1.0, 1.0]]).op
    session = started()
    assert [session.run([before, update])[0][0, 0] for _ in range(3)] == [0, 1, 2]
    session.run(twin.assign(table))
    session.run(update)
    assert [value[0, 0] for value in session.run([table, twin])] == [4, 3]


def test_variables_set_to_one_value_part_again(tier):
    a, b, c = (tf.Variable(tf.fill([1000], float(n))) for n in range(3))
    copy = tf.group(b.assign(a), c.assign(a))
    update = tf.group(a.assign_add(tf.ones([1000])), b.assign(b * 2), c.assign(c - 1))
    session = started()
    for _ in range(3):
        session.run(copy)
        session.run(update)
    assert [value[0] for value in session.run([a, b, c])] == [3, 4, 1]


def test_a_long_read_sees_one_version_of_a_variable_that_another_thread_updates(monkeypatch):
    monkeypatch.setattr(policy, "THRESHOLDS", policy.Thresholds(min_long_run_saving=0))
    weights = tf.Variable(tf.zeros([256, 256]))
    update, product = weights.assign_add(tf.ones([256, 256])).op, tf.matmul(weights, tf.eye(256)) - weights
    spread, session = tf.reduce_max(tf.abs(product)) + tf.reduce_max(weights) - tf.reduce_min(weights), started()
    with ThreadPoolExecutor(2) as pool:
        updates = pool.submit(lambda: [session.run(update) for _ in range(400)])
        spreads = pool.submit(lambda: {session.run(spread) for _ in range(100)})
        assert spreads.result() == {0}
        updates.result()
    assert set(session.run(weights).flat) == {400}


def test_a_step_that_cannot_be_allocated_leaves_the_variables_intact():
    x, weights = tf.placeholder(tf.float32, [None, 1]), tf.Variable([[2.0]])
    largest = tf.sort(x * weights - tf.transpose(x))[:, -1]
    update, session = weights.assign_add([[tf.reduce_sum(largest)]]), started()
    with policy.forced_tier("compiled"), pytest.raises(tf.errors.ResourceExhaustedError, match="Out of memory"):
        session.run(update, {x: np.ones([8_000_000, 1], np.float32)})
    assert session.run(weights) == 2
