"""Parameter-server scripts, one process per task, on loopback."""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import tf1compat as tf

EXAMPLE = Path(tf.__file__).parents[1] / "examples" / "cluster.py"
COUNTING = Path(__file__).with_name("counting_task.py")


def free_addresses(count):
    with contextlib.ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"127.0.0.1:{listener.getsockname()[1]}" for listener in listeners]


@pytest.fixture
def start(tmp_path):
    with contextlib.ExitStack() as stack:

        def start(*arguments, patience=45):
            process = subprocess.Popen(
                [sys.executable, "-m", "tf1compat", *map(str, arguments)],
                cwd=tmp_path,
                env=os.environ | {"TF1COMPAT_CLUSTER_PATIENCE": str(patience), "PYTHONPATH": str(EXAMPLE.parents[1])},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start


def finish(process, commands=""):
    output, log = process.communicate(commands, timeout=120)
    assert process.returncode == 0, log
    return output


def tell(process, *commands):
    print(*commands, sep="\n", file=process.stdin, flush=True)


def answer(process):
    line = process.stdout.readline()
    assert line, process.stderr.read()
    return line.strip()


def test_the_synchronous_example_matches_one_worker_on_the_joined_batch(start, fashion_mnist):
    def scores(workers):
        ps, *addresses = free_addresses(1 + workers)
        hosts = [f"--ps_hosts={ps}", f"--worker_hosts={','.join(addresses)}", f"--data={fashion_mnist}"]
        output = finish(start(EXAMPLE, *hosts, "--sync", "--steps=30", f"--batch={200 // workers}"))
        return [tuple(map(float, pair)) for pair in re.findall(r"step 30: test loss (\S+), accuracy (\S+)%", output)]

    (expected,) = scores(1)
    assert scores(2) == [pytest.approx(expected, rel=2e-3)] * 2
    assert expected[1] > 65


def test_a_killed_worker_is_left_behind_and_a_restarted_cluster_resumes(start):
    addresses = free_addresses(3)

    def task(job, index, patience=45):
        return start(COUNTING, job, index, *addresses, patience=patience)

    ps, chief, other = task("ps", 0), task("worker", 0, patience=4), task("worker", 1)
    assert answer(chief) == answer(other) == "ready"
    for worker in (chief, other):
        tell(worker, "step", "step")
    assert [answer(worker) for worker in (chief, other) for _ in range(2)] == ["1 -1.5", "2 -3.0"] * 2

    other.kill()
    tell(chief, "step", "step", "save")
    assert [answer(chief) for _ in range(3)] == ["2 -3.0", "3 -4.0", "saved"]

    other = task("worker", 1)
    tell(other, "read")
    assert [answer(other), answer(other)] == ["ready", "3 -4.0"]

    ps.kill()
    ps.wait()
    _, log = other.communicate("step\n", timeout=60)
    assert other.returncode == 1 and f"UnavailableError: Lost the task at {addresses[0]}" in log
    chief.kill()
    chief.wait()

    ps, chief = task("ps", 0), task("worker", 0)
    assert finish(chief, "read\n").splitlines() == ["ready", "3 -4.0"]


def test_a_monitored_session_recovers_when_the_ps_is_restarted_and_stops_when_it_is_not(start, tmp_path, monkeypatch):
    (address,) = free_addresses(1)
    jobs = {"ps": [address], "worker": free_addresses(1)}
    serve = ("-c", f"import tensorflow as tf; tf.train.Server({jobs}, 'ps', 0).join()")
    ps, server = start(*serve), tf.train.Server(jobs, "worker", 0)
    with tf.device(tf.train.replica_device_setter(cluster=jobs)):
        step = tf.train.create_global_step().assign_add(1)
    session = tf.train.MonitoredTrainingSession(server.target, True, str(tmp_path), save_checkpoint_steps=3)
    with pytest.raises(tf.errors.DeadlineExceededError, match="has not come back"), session:
        assert [session.run(step) for _ in range(5)] == [1, 2, 3, 4, 5]
        ps.kill()
        ps.wait()
        ps = start(*serve)
        assert session.run(step) == 4
        monkeypatch.setenv("TF1COMPAT_CLUSTER_PATIENCE", "1")
        ps.kill()
        ps.wait()
        session.run(step)
    assert os.environ["TF1COMPAT_CLUSTER_PATIENCE"] == "1"  # so it was the second loss that ended the session


def test_clients_of_another_process_share_its_variables(start):
    (address,) = free_addresses(1)
    start("-c", f"import tensorflow as tf; tf.train.Server({{'local': ['{address}']}}).join()")
    opening = f"import tensorflow as tf; v = tf.Variable(7); session = tf.Session('grpc://{address}'); "
    assert finish(start("-c", opening + "print(session.run(v.assign(8)))")) == "8\n"
    assert finish(start("-c", opening + "print(session.run(v + 1))")) == "9\n"


def test_estimators_form_the_cluster_in_tf_config(start, monkeypatch):
    jobs = {job: [address] for job, address in zip(("ps", "chief", "worker"), free_addresses(3))}
    tasks = {}
    for job in jobs:
        monkeypatch.setenv("TF_CONFIG", json.dumps({"cluster": jobs, "task": {"type": job, "index": 0}}))
        tasks[job] = start(Path(__file__).with_name("estimator_task.py"))
    # The mean gradient is 5 (slope - 3), so each step halves the error.
    assert float(finish(tasks["chief"])) == pytest.approx(3 - 3 / 2**4)
    assert not finish(tasks["worker"])
