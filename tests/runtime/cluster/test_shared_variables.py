"""Several servers in one process, on loopback, with a thread for each worker."""

import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.runtime import policy
from tf1compat.runtime.cluster import journal, replica

RANDOM = np.random.RandomState(0)
WORDS, TARGETS = RANDOM.randint(6, size=(4, 12)), RANDOM.randn(4, 12).astype(np.float32)


class Worker:
    """A graph that `build` makes under the device setter, and a session for it on one server."""

    def __init__(self, server, index, build):
        setter = server and tf.train.replica_device_setter(1, worker_device=f"/job:worker/task:{index}")
        with tf.Graph().as_default(), tf.device(setter):
            self.index, self.nodes = index, build()
            self.variables, self.initializer = tf.global_variables(), tf.global_variables_initializer()
            self.session = tf.Session(server.target if server else "")
        self.run = self.session.run


@pytest.fixture
def cluster():
    made = []

    def make(build, count=2):
        servers, _ = tf.test.create_local_cluster(count, 1)
        made.extend(Worker(server, index, build) for index, server in enumerate(servers))
        made[0].run(made[0].initializer)
        return made

    yield make
    for worker in made:
        worker.session.close()


def together(function, workers):
    with ThreadPoolExecutor(len(workers)) as pool:
        return list(pool.map(function, workers))


def assert_same(found, expected):
    for a, b in zip(found, expected, strict=True):
        np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-6)


def model(optimizer, resource=False, is_sparse=False):
    words, targets = tf.placeholder(tf.int32, [None]), tf.placeholder(tf.float32, [None])
    table = tf.Variable(tf.random_normal([6, 3], seed=1), use_resource=resource)
    weights = tf.Variable([1.0, -1.0, 0.5], use_resource=resource)
    rows = tf.nn.embedding_lookup(table, words) if is_sparse else tf.matmul(tf.one_hot(words, 6), table)
    loss = tf.reduce_mean((tf.reduce_sum(rows * weights, 1) - targets) ** 2)
    return words, targets, optimizer.minimize(loss, tf.train.get_or_create_global_step())


def train(worker, share=slice(None)):
    words, targets, step = worker.nodes
    for batch, wanted in zip(WORDS, TARGETS):
        worker.run(step, {words: batch[share], targets: wanted[share]})
    return worker.run(worker.variables)


def synchronous(required, total, inner=lambda: tf.train.AdamOptimizer(0.1), resource=False):
    return lambda: model(tf.train.SyncReplicasOptimizer(inner(), required, total), resource)


def trained_alone(build):
    alone = Worker(None, 0, build)
    alone.run(alone.initializer)
    return train(alone)


@pytest.mark.parametrize(("count", "resource"), [(2, False), (3, True)])
def test_synchronous_workers_match_one_on_the_joined_batch(cluster, count, resource):
    workers = cluster(synchronous(count, count, resource=resource), count)
    expected = trained_alone(lambda: model(tf.train.AdamOptimizer(0.1), resource))
    for found in together(lambda worker: train(worker, slice(worker.index, None, count)), workers):
        assert_same(found, expected)


@pytest.mark.parametrize("resource", [False, True])
@pytest.mark.parametrize("optimizer", ["Adam", "RMSProp"])
def test_one_asynchronous_worker_matches_a_plain_session_and_the_other_sees_it(cluster, optimizer, resource):
    def build():
        return model(getattr(tf.train, f"{optimizer}Optimizer")(0.1), resource, is_sparse=True)

    first, second = cluster(build)
    assert_same(train(first), trained_alone(build))
    assert_same(second.run(second.variables), first.run(first.variables))


def test_asynchronous_workers_take_turns_and_lose_no_update(cluster):
    def build():
        history, count = tf.Variable(tf.zeros([60], tf.int32)), tf.Variable(0)
        who, slope = tf.placeholder(tf.int32, []), tf.Variable(0.0)
        with tf.colocate_with(history):
            noted = tf.scatter_update(history, count, who)
        with tf.control_dependencies([noted]):
            return who, [count.assign_add(1), tf.train.AdamOptimizer(beta1=0.9).minimize(2 * slope)]

    def work(worker):
        for _ in range(20):
            worker.run(worker.nodes[1], {worker.nodes[0]: worker.index})
        worker.session.close()

    workers = cluster(build, 4)
    together(work, workers[:3])
    history, count, _, beta1_power, *_ = workers[3].run(workers[3].variables)
    assert count == 60 and list(np.bincount(history)) == [20, 20, 20]
    assert beta1_power == pytest.approx(0.9**61, rel=1e-4)
    # From the last one's start to the first one's end, any three updates in a row are from the three workers.
    places = [np.flatnonzero(history == index) for index in range(3)]
    start, end = max(p[1] for p in places), min(p[-1] for p in places)
    assert all(sorted(history[i : i + 3]) == [0, 1, 2] for i in range(start, end - 1))


def test_writes_in_branches_and_loops_lose_nothing(cluster):
    def build():
        looped, branched, counted = (tf.Variable(0) for _ in range(3))

        def body(i):
            with tf.control_dependencies([looped.assign_add(1)]):
                return i + 1

        branch = tf.cond(looped >= 0, lambda: branched.assign_add(2), lambda: branched.assign_add(100))
        return tf.while_loop(lambda i: i < 3, body, [0]), branch, counted.count_up_to(99)

    def work(worker):
        counts = [worker.run(worker.nodes)[2] for _ in range(5)]
        worker.session.close()
        return counts

    *workers, reader = cluster(build, 3)
    assert sorted(np.ravel(together(work, workers))) == list(range(10))
    assert reader.run(reader.variables) == [30, 20, 10]


def test_a_worker_that_has_fallen_behind_catches_up_from_a_snapshot(cluster, monkeypatch):
    monkeypatch.setattr(policy, "THRESHOLDS", policy.Thresholds(min_segment_bytes=1, segment_to_snapshot_ratio=1))
    monkeypatch.setattr(replica, "_TURN", 0.01)
    monkeypatch.setattr(journal, "_PART", 30_000)
    monkeypatch.setattr(journal, "_LEASE", 0)

    def build():
        return tf.Variable("text"), tf.Variable(tf.zeros([10_000])).assign_add(tf.ones([10_000]))

    busy, idle = cluster(build)
    for turn in (1, 2):
        for _ in range(12):
            busy.run(busy.nodes)
        text, total = idle.run(idle.nodes)
        assert text == b"text" and set(total) == {13 * turn}
    assert len(idle.session._state._task.replica.store(None).list_keys("snapshots")) == 2


def test_the_others_take_over_from_a_synchronous_worker_that_leaves_or_is_silent(cluster, monkeypatch, caplog):
    monkeypatch.setenv("TF1COMPAT_CLUSTER_PATIENCE", "2")
    workers = cluster(synchronous(2, 2))
    together(train, workers)
    workers[1].session.close()
    assert train(workers[0])[2] == 4 + 2 and not caplog.text
    workers.clear()
    assert train(cluster(synchronous(2, 2))[0])[2] == 2
    assert "No gradients from /job:worker/task:1" in caplog.text


def test_a_failed_update_is_raised_to_its_author_alone(cluster):
    def build():
        return tf.scatter_add(tf.Variable([1, 2]), tf.placeholder_with_default(5, []), 1)

    first, second = cluster(build)
    with pytest.raises(tf.errors.InvalidArgumentError):
        first.run(first.nodes)
    assert list(second.run(second.variables[0])) == [1, 2]


def test_variables_on_a_worker_are_its_own_and_reset_clears_the_cluster(cluster):
    def build():
        with tf.device("/job:worker"):
            return tf.Variable(1), tf.report_uninitialized_variables(tf.global_variables())

    first, second = cluster(lambda: (tf.Variable(5, name="shared"), *build()))
    assert second.run(second.nodes[0]) == 5 and list(second.run(second.nodes[2])) == [b"Variable"]
    tf.Session.reset(second.session.sess_str)
    assert list(first.run(first.nodes[2])) == [b"shared", b"Variable"]


def test_a_named_queue_on_the_ps_joins_the_workers(cluster):
    def build():
        with tf.device("/job:ps/task:0"):
            queue = tf.FIFOQueue(5, [tf.int32, tf.string], [[], []], shared_name="done")
            shuffled = tf.RandomShuffleQueue(5, 0, tf.int32, shared_name="other")
        return queue.enqueue_many([[1, 2, 3], ["a", "b", "c"]]), queue.dequeue_up_to(2), queue.close(), shuffled.size()

    first, second = cluster(build)
    first.run(first.nodes[0])
    assert [list(column) for column in second.run(second.nodes[1])] == [[1, 2], [b"a", b"b"]]
    second.run(second.nodes[2])
    assert list(first.run(first.nodes[1])[0]) == [3]
    with pytest.raises(tf.errors.OutOfRangeError):
        second.run(second.nodes[1])
    with pytest.raises(tf.errors.UnimplementedError, match="RandomShuffleQueue"):
        first.run(first.nodes[3])


def test_a_session_has_the_devices_of_its_cluster_only(cluster):
    def build():
        with tf.device("/job:worker/task:2"):
            return tf.add(1, 1)

    worker, _ = cluster(build)
    tasks = {device.name.rpartition("/")[0] for device in worker.session.list_devices()}
    assert tasks == {"/job:ps/replica:0/task:0", "/job:worker/replica:0/task:0", "/job:worker/replica:0/task:1"}
    with pytest.raises(tf.errors.InvalidArgumentError, match="Cannot assign a device"):
        worker.run(worker.nodes)


def test_a_local_server_keeps_variables_between_sessions_and_graphs():
    server = tf.train.Server.create_local_server()
    with tf.Session(server.target) as session:
        session.run(tf.Variable(3.0, name="kept").initializer)
    with tf.Graph().as_default(), tf.Session(server.target) as session:
        kept = tf.Variable(0.0, name="kept")
        assert session.run(kept.assign_add(1)) == 4
        tf.Session.reset(server.target)
        with pytest.raises(tf.errors.FailedPreconditionError):
            session.run(kept)


def test_one_replica_gathers_several_gradients_on_a_local_server_but_not_without():
    x, slope = tf.Variable(0.0), tf.placeholder(tf.float32, [])
    optimizer = tf.train.SyncReplicasOptimizer(tf.train.GradientDescentOptimizer(1.0), 2, 1)
    step = optimizer.minimize(x * slope, tf.train.create_global_step())
    with tf.Session(tf.train.Server.create_local_server().target) as session:
        session.run(tf.global_variables_initializer())
        assert [session.run([step, x], {slope: value}) for value in (1, 3, 5)] == [[0, 0], [1, -2], [1, -2]]
    with tf.Session() as session, pytest.raises(tf.errors.FailedPreconditionError, match="session on a server"):
        session.run(tf.global_variables_initializer())
        session.run(step, {slope: 1})


def test_a_server_refuses_a_port_that_is_taken():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(tf.errors.UnknownError, match="Could not"):
        tf.train.Server({"worker": [f"127.0.0.1:{taken.getsockname()[1]}"]})


@pytest.mark.parametrize("in_a_branch", [False, True])
def test_batch_norm_and_averages_update_beside_a_synchronous_step(cluster, in_a_branch):
    def build():
        x, training = tf.placeholder(tf.float32, [None, 1]), tf.placeholder_with_default(True, [])
        options = {"updates_collections": None} if in_a_branch else {}
        y = tf.contrib.layers.batch_norm(x, decay=0.5, is_training=training, **options)
        optimizer = tf.train.SyncReplicasOptimizer(
            tf.train.MomentumOptimizer(1.0, 0.0), 2, 2, tf.train.ExponentialMovingAverage(0.5), tf.trainable_variables()
        )
        with tf.control_dependencies(tf.get_collection("update_ops")):
            return x, optimizer.minimize(tf.reduce_mean(y), tf.train.create_global_step())

    workers = cluster(build)
    assert together(lambda worker: worker.run(worker.nodes[1], {worker.nodes[0]: [[7], [9]]}), workers) == [1, 1]
    values = workers[1].run({variable.op.name: variable for variable in workers[1].variables})
    assert values["BatchNorm/beta"] == -1 and values["BatchNorm/beta/ExponentialMovingAverage"] == -0.5
    assert values["BatchNorm/moving_mean"] in (6, 8)  # As in TF, both may start from the same mean.
    assert_same(workers[0].run(workers[0].variables), workers[1].run(workers[1].variables))


def test_a_server_listens_on_its_own_address_alone():
    port = int(tf.train.Server({"worker": ["127.0.0.1:0"]}).target.rpartition(":")[2])
    with pytest.raises(OSError, match="in use"):
        socket.create_server(("127.0.0.1", port))
    socket.create_server(("127.0.0.2", port)).close()  # which a listener on all addresses would prevent
