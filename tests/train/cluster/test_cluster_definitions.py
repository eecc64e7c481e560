"""Specs, servers' arguments and the device setter. The expected values are TF 1.15's."""

import pytest

import tf1compat as tf

JOBS = {"worker": ["127.0.0.1:1", "127.0.0.1:2"], "ps": {0: "127.0.0.1:3", 2: "127.0.0.1:4"}, "empty": []}


def test_a_spec_describes_dense_and_sparse_jobs():
    spec = tf.train.ClusterSpec(JOBS)
    assert spec.as_dict() == JOBS | {"empty": {}} and spec.jobs == ["worker", "ps", "empty"]
    assert spec.job_tasks("ps") == ["127.0.0.1:3", None, "127.0.0.1:4"]
    assert (spec.num_tasks("ps"), spec.task_indices("ps"), spec.task_address("ps", 2)) == (2, [0, 2], "127.0.0.1:4")
    assert [job.name for job in spec.as_cluster_def().job] == ["empty", "ps", "worker"]
    assert tf.train.ClusterSpec(spec.as_cluster_def()) == spec == tf.train.ClusterSpec(spec)
    assert spec and not tf.train.ClusterSpec({})


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: tf.train.ClusterSpec(3), TypeError),
        (lambda: tf.train.ClusterSpec({"worker": "127.0.0.1:1"}), TypeError),
        (lambda: tf.train.ClusterSpec(JOBS).task_address("ps", 1), ValueError),
        (lambda: tf.train.ClusterSpec(JOBS).num_tasks("chief"), ValueError),
        (lambda: tf.train.Server(3), TypeError),
        (lambda: tf.train.Server(JOBS), ValueError),
        (lambda: tf.train.Server(JOBS, "ps"), ValueError),
        (lambda: tf.train.Server(JOBS, "chief", 0), tf.errors.InternalError),
        (lambda: tf.train.Server(JOBS, "ps", 7), tf.errors.InvalidArgumentError),
        (lambda: tf.train.Server({"worker": ["portless"]}), tf.errors.InvalidArgumentError),
        (lambda: tf.Session("local"), tf.errors.NotFoundError),
    ],
)
def test_bad_definitions_are_refused(call, error):
    with pytest.raises(error):
        call()


def test_the_device_setter_deals_variables_out_and_respects_inner_scopes():
    assert tf.train.replica_device_setter() is tf.train.replica_device_setter(cluster={"worker": ["a:1"]}) is None
    found = []
    with tf.device(tf.train.replica_device_setter(2, worker_device="/job:worker/task:1")):
        for scope in ("", "", "/job:x", "/cpu:0", "/job:ps/task:7"):
            with tf.device(scope):
                found.append(tf.Variable(1.0).device)
        assert tf.constant(1).device == "/job:worker/task:1"
    assert found == ["/job:ps/task:0", "/job:ps/task:1", "/job:x", "/job:ps/task:0/device:CPU:0", "/job:ps/task:7"]


def test_a_synchronous_optimizer_keeps_its_local_step_on_the_worker():
    optimizer = tf.train.SyncReplicasOptimizer(tf.train.GradientDescentOptimizer(0.1), 4, 2)
    with pytest.raises(ValueError, match="first"):
        optimizer.get_chief_queue_runner()
    with tf.device(tf.train.replica_device_setter(1, worker_device="/job:worker/task:1")):
        optimizer.minimize(tf.square(tf.Variable(1.0)), tf.train.create_global_step())
    assert [(v.name, v.device) for v in tf.local_variables()] == [("sync_rep_local_step:0", "/job:worker/task:1")]
    with pytest.raises(ValueError, match="needs 2 tokens"):
        optimizer.get_init_tokens_op(1)


def test_the_greedy_strategy_balances_bytes():
    strategy = tf.contrib.training.GreedyLoadBalancingStrategy(2, tf.contrib.training.byte_size_load_fn)
    with tf.device(tf.train.replica_device_setter(2, ps_strategy=strategy)):
        homes = [tf.Variable(tf.zeros([size])).device[-1] for size in (10, 4, 4, 4, 1)]
    assert homes == list("01110")
