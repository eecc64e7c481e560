"""Sparse updates inside one executable, and optimizers that programs write themselves."""

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.runtime import statistics
from tf1compat.runtime.policy import forced_tier


def table_and_loss(**options):
    table, rows = tf.Variable(tf.ones([50, 2]), name="table", **options), tf.placeholder(tf.int32, [None])
    return table, rows, tf.reduce_sum(tf.gather(table, rows))


@pytest.mark.parametrize("count", [6, 1500])
def test_a_sparse_step_compiles_once_whatever_rows_repeat(count, monkeypatch):
    monkeypatch.setattr(statistics, "watched", [])
    table, rows, loss = table_and_loss()
    step = tf.train.AdagradOptimizer(0.5, 1.0).minimize(loss)
    expected, squares = np.ones(50), np.ones(50)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for distinct in (1, 3, 50):
            batch = np.random.RandomState(0).randint(distinct, size=count)
            with forced_tier("compiled"):
                session.run(step, {rows: batch})
            totals = np.bincount(batch, minlength=50)
            squares += totals**2
            expected -= 0.5 * totals / np.sqrt(squares)
        assert statistics.watched[-1].compiles.total() == 1
        assert not statistics.watched[-1].host_ops
        np.testing.assert_allclose(session.run(table)[:, 0], expected, atol=1e-5)


@pytest.mark.parametrize("tier", ["numpy", "compiled"])
@pytest.mark.parametrize("bad_row", [-1, 50])
def test_a_row_out_of_range_changes_no_variable(tier, bad_row):
    table, rows, _ = table_and_loss()
    step = tf.train.MomentumOptimizer(1.0, 0.9).apply_gradients([(tf.IndexedSlices(tf.ones([2, 2]), rows), table)])
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        with forced_tier(tier), pytest.raises(tf.errors.InvalidArgumentError, match=rf"indices\[1\] = {bad_row}"):
            session.run(step, {rows: [0, bad_row]})
        values, momentum = session.run(tf.global_variables())
        assert (values == 1).all()
        assert not momentum.any()


class SquaredSteps(tf.train.AdamOptimizer):
    def _apply_sparse(self, grad, var):
        return tf.scatter_sub(var, grad.indices, self._lr_t * grad.values**2)


def test_a_subclass_s_sparse_method_gets_each_row_once():
    table, rows, loss = table_and_loss()
    step = SquaredSteps(1.0).minimize(loss)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step, {rows: [1, 0, 1, 1]})
        assert session.run(table)[:3, 0].tolist() == [0, -8, 1]


class RunningTotal(tf.train.Optimizer):
    def _create_slots(self, var_list):
        for var in var_list:
            self._zeros_slot(var, "total", self._name)

    def _apply_dense(self, grad, var):
        return var.assign_sub(self.get_slot(var, "total").assign_add(grad))

    _resource_apply_dense = _apply_dense


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_program_s_own_optimizer_has_slots_and_counts_steps(use_resource):
    x, optimizer = tf.Variable(0.0, name="x", use_resource=use_resource), RunningTotal(False, "Total")
    step = optimizer.minimize(2 * x, tf.train.get_or_create_global_step())
    assert [var.name for var in optimizer.variables()] == ["x/Total:0"]
    assert tf.get_collection(tf.GraphKeys.TRAIN_OP) == [step]
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(3):
            step.run()
        assert session.run([x, tf.train.get_global_step()]) == [-12, 3]


def test_one_synchronous_replica_trains_without_a_server():
    x, descent = tf.Variable(0.0), tf.train.GradientDescentOptimizer(1.0)
    averages = tf.train.ExponentialMovingAverage(0.5)
    step = tf.train.SyncReplicasOptimizer(descent, 1, variable_averages=averages).minimize(
        2 * x, tf.train.create_global_step()
    )
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step)
        assert session.run([x, averages.average(x)]) == [-2, -1]
