"""Measures workloads inside one engine's interpreter, which may be Python 3.7.

It reads jobs from standard input, as a line of JSON each, and answers each with a line.
"""

import contextlib
import importlib
import json
import os
import pkgutil
import resource
import signal
import statistics
import sys
import time
import traceback

import numpy as np

from benchmarks import workloads
from benchmarks.declaring import WORKLOADS

WARM_UP_STEPS = 4
CHUNK_SECONDS = 0.03
ENGINE, MODE = sys.argv[1:]


def load(module):
    """Import a file of workloads, whose `tensorflow` is the TF1 API on every engine."""
    import tensorflow

    if tensorflow.__version__.startswith("2."):
        tensorflow.compat.v1.disable_v2_behavior()
        sys.modules["tensorflow"] = tensorflow.compat.v1
    try:
        importlib.import_module(module)
        return sys.modules["tensorflow"]
    finally:
        sys.modules["tensorflow"] = tensorflow


def timed(function, repeats=1):
    start = time.perf_counter()
    for _ in range(repeats):
        result = function()
    return (time.perf_counter() - start) / repeats, result


def step_time(step, seconds):
    """The median over chunks of steps, so that a late compile or another process doesn't count."""
    repeats = 1
    while timed(step, repeats)[0] * repeats < CHUNK_SECONDS:
        repeats *= 2
    times = []
    while len(times) < 3 or statistics.median(times) * repeats * len(times) < seconds:
        times.append(timed(step, repeats)[0])
    return statistics.median(times)


def measure_steps(tf, build, seconds):
    step = build()
    with tf.Session() as session, contextlib.ExitStack() as stack:
        session.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
        session.run(tf.get_collection(tf.GraphKeys.TABLE_INITIALIZERS))
        if tf.get_collection(tf.GraphKeys.QUEUE_RUNNERS):
            coordinator = tf.train.Coordinator()
            stack.callback(coordinator.join, tf.train.start_queue_runners(session, coordinator))
            stack.callback(coordinator.request_stop)
        first, _ = timed(lambda: step(session))
        _, loss = timed(lambda: step(session), WARM_UP_STEPS - 1)
        window, median = timed(lambda: step_time(lambda: step(session), seconds))
    return [{"seconds": median, "first_run": first, "window": window, "loss": float(loss)}]


def measure_phases(work):
    compiles = []
    if ENGINE == "tf1compat":
        import jax.monitoring

        jax.monitoring.register_event_duration_secs_listener(
            lambda event, *_, **__: compiles.append(event) if "backend_compile" in event else None
        )
    np.random.seed(0)  # Importing JAX has drawn from it.
    rows, start = [], time.perf_counter()
    for phase, loss in work():
        rows.append({"phase": phase, "seconds": time.perf_counter() - start, "loss": float(loss)})
        if ENGINE == "tf1compat":
            rows[-1]["compiles"] = len(compiles)
        compiles.clear()
        start = time.perf_counter()
    return rows


def peak_bytes():
    if os.path.exists("/proc/self/status"):  # on Linux, ru_maxrss starts at the parent's peak
        with open("/proc/self/status") as status:
            return 1024 * next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure(job):
    signal.alarm(job["timeout"])
    os.chdir(job["folder"])
    os.environ["XDG_CACHE_HOME"] = job["cache"]
    tf = load(job["module"])
    workload = WORKLOADS[job["name"]]
    np.random.seed(0)

    def work():
        return workload.function(**workload.sizes[job["size"]])

    if workload.kind == "step":
        rows = measure_steps(tf, work, job["seconds"])
    else:
        rows = measure_phases(work) if workload.kind == "phase" else [{"loss": float(work())}]
    return [dict(row, memory=peak_bytes()) for row in rows]


def catalogue():
    for module in pkgutil.iter_modules(workloads.__path__, workloads.__name__ + "."):
        load(module.name)
    return [
        {
            "name": n,
            "module": w.function.__module__,
            "kind": w.kind,
            "sizes": list(w.sizes),
            "tolerance": w.tolerance,
        }
        for n, w in WORKLOADS.items()
    ]


def answer(job):
    try:
        with contextlib.redirect_stdout(sys.stderr):
            rows = measure(job)
    except Exception as error:
        traceback.print_exc()
        rows = [{"error": f"{type(error).__name__}: {error}".splitlines()[0]}]
    print(json.dumps(rows), flush=True)


def serve():
    """Import the engine once, and fork for each job, so that none inherits another's caches or heap."""
    importlib.import_module({"tf1compat": "jax", "tf115": "tensorflow"}.get(ENGINE, "tf_keras"))
    for line in sys.stdin:
        child = os.fork()
        if not child:
            answer(json.loads(line))
            os._exit(0)
        if os.waitpid(child, 0)[1]:
            print(json.dumps([{"error": "crashed, or ran out of time"}]), flush=True)


if __name__ == "__main__":
    if MODE == "list":
        print(json.dumps(catalogue()))
    elif MODE == "serve":
        serve()
    else:
        answer(json.loads(sys.stdin.readline()))
