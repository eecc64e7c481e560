"""Time one training step on one device, on towers, data-parallel and in a cluster: `python -m benchmarks.devices`.

Every mode runs on this machine's CPU, and a cluster on loopback, so the figures show overhead and not speed-up.
"""

from __future__ import annotations

import argparse
import contextlib
import multiprocessing
import os
import socket
import statistics
import time
from typing import Any

import numpy as np

import tf1compat as tf
from tf1compat.runtime.devices import enable_data_parallel

_BATCH, _WIDTHS = 128, (784, 128, 10)
_DEVICES, _WORKERS = 4, 2
_WARM_UP = 30
ONE, TOWERS, SHARDED, SYNCHRONOUS, ASYNCHRONOUS = MODES = (
    "one device",
    f"{_DEVICES} towers",
    f"--data-parallel, {_DEVICES} devices",
    f"synchronous, {_WORKERS} workers",
    f"asynchronous, {_WORKERS} workers",
)


def _gradients(x: Any, labels: Any) -> Any:
    with tf.variable_scope("net", reuse=tf.AUTO_REUSE):
        logits = tf.layers.dense(tf.layers.dense(x, _WIDTHS[1], tf.nn.relu, name="hidden"), _WIDTHS[2], name="out")
    return tf.gradients(tf.losses.sparse_softmax_cross_entropy(labels, logits), tf.trainable_variables())


def _step(mode: str, x: Any, labels: Any) -> Any:
    optimizer = tf.train.AdamOptimizer()
    if mode == SYNCHRONOUS:
        optimizer = tf.train.SyncReplicasOptimizer(optimizer, _WORKERS)
    if mode == TOWERS:
        slopes = []
        for tower, part in enumerate(zip(tf.split(x, _DEVICES), tf.split(labels, _DEVICES))):
            with tf.device(f"/cpu:{tower}"):
                slopes.append(_gradients(*part))
        gradients = [tf.add_n(each) / _DEVICES for each in zip(*slopes)]
    else:
        gradients = _gradients(x, labels)
    return optimizer.apply_gradients(zip(gradients, tf.trainable_variables()), tf.train.create_global_step())


def _work(mode: str, steps: int, jobs: Any, index: int, together: Any, results: Any) -> None:
    os.environ.update(JAX_PLATFORMS="cpu", JAX_NUM_CPU_DEVICES=str(_DEVICES if mode in (TOWERS, SHARDED) else 1))
    if mode == SHARDED:
        enable_data_parallel()
    target = tf.train.Server(jobs, "worker", index).target if jobs else ""
    rows, random = _BATCH // together.parties, np.random.RandomState(index)
    with tf.device(tf.train.replica_device_setter(worker_device=f"/job:worker/task:{index}", cluster=jobs)):
        x, labels = tf.placeholder(tf.float32, [rows, _WIDTHS[0]]), tf.placeholder(tf.int32, [rows])
        step = _step(mode, x, labels)
    feeds = {x: random.rand(rows, _WIDTHS[0]).astype(np.float32), labels: random.randint(10, size=rows, dtype=np.int32)}
    with tf.Session(target) as session:
        if not index:
            session.run(tf.global_variables_initializer())
        together.wait()
        times = []
        for _ in range(_WARM_UP + steps):
            times.append(time.perf_counter())
            session.run(step, feeds)
    results.put(statistics.median(np.diff(times[_WARM_UP:])))


def _serve(jobs: Any) -> None:
    tf.train.Server(jobs, "ps", 0).join()


def _loopback_cluster() -> dict[str, list[str]]:
    with contextlib.ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(1 + _WORKERS)]
        ps, *workers = (f"127.0.0.1:{listener.getsockname()[1]}" for listener in listeners)
    return {"ps": [ps], "worker": workers}


def seconds_per_step(mode: str, steps: int) -> float:
    """Return the median time of a step, in fresh processes."""
    context = multiprocessing.get_context("spawn")
    jobs = _loopback_cluster() if mode in (SYNCHRONOUS, ASYNCHRONOUS) else None
    count = _WORKERS if jobs else 1
    together, results = context.Barrier(count), context.Queue()
    tasks = [context.Process(target=_work, args=(mode, steps, jobs, i, together, results)) for i in range(count)]
    tasks += [context.Process(target=_serve, args=(jobs,))] if jobs else []
    try:
        for task in tasks:
            task.start()
        return max(results.get(timeout=60 + steps) for _ in range(count))
    finally:
        for task in tasks:
            task.kill()


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.devices", description=__doc__)
    parser.add_argument("--steps", type=int, default=150)
    steps = parser.parse_args().steps
    print("| mode | ms per step | overhead, ms |\n|---|---|---|")
    times: dict[str, float] = {}
    for mode in MODES:
        times[mode] = 1000 * seconds_per_step(mode, steps)
        print(f"| {mode} | {times[mode]:.2f} | {times[mode] - times[ONE]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
