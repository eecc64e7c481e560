"""Time a float32 training step of five models on tf1compat, hand-written JAX and eager PyTorch."""

import argparse
import importlib
import itertools
import json
import os
import statistics
import subprocess
import sys
import time

import numpy as np

from benchmarks.gpu.models import MODELS

ENGINES = ("tf1compat", "jax", "pytorch")
BATCH_COUNT = 4
VARYING_BATCH_COUNT = 40


def measure_model(engine: str, name: str, min_seconds: float) -> dict[str, float]:
    """Each step feeds a NumPy batch and fetches the loss. The time is the median over passes through all batches."""
    model, generator = MODELS[name], np.random.default_rng(0)
    batch_count = VARYING_BATCH_COUNT if None in model.input_shape else BATCH_COUNT
    batches = [model.create_batch(generator) for _ in range(batch_count)]
    step = importlib.import_module(f"benchmarks.gpu.on_{engine}").create_step(model)
    start_time = time.perf_counter()
    losses = [step(batch) for batch in batches]
    warm_up_seconds, durations = time.perf_counter() - start_time, list[float]()
    while len(durations) < 3 or sum(durations) < min_seconds:
        start_time = time.perf_counter()
        for batch in batches:
            step(batch)
        durations.append(time.perf_counter() - start_time)
    return {"step": statistics.median(durations) / batch_count, "warm_up": warm_up_seconds, "loss": losses[2]}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("models", nargs="*", choices=list(MODELS), help="by default, all")
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=ENGINES)
    parser.add_argument("--seconds", type=float, default=1.0, help="the minimum duration of each measurement")
    parser.add_argument("--in-process", action="store_true", help="measure one model on one engine, and print JSON")
    options = parser.parse_args()
    if options.in_process:
        print(json.dumps(measure_model(options.engines[0], options.models[0], options.seconds)))
        return
    print("| model | engine | step | first pass | third loss |\n|---|---|--:|--:|--:|")
    for name, engine in itertools.product(options.models or MODELS, options.engines):
        arguments = [name, "--engines", engine, "--seconds", str(options.seconds), "--in-process"]
        environment = os.environ | {"TF1COMPAT_CACHE_MB": "0"}
        process = subprocess.run(
            [sys.executable, "-m", "benchmarks.gpu", *arguments], env=environment, stdout=subprocess.PIPE
        )
        if process.returncode:
            print(f"| {name} | {engine} | exit status {process.returncode} | | |", flush=True)
            continue
        row = json.loads(process.stdout)
        print(
            f"| {name} | {engine} | {row['step'] * 1e3:.3g} ms | {row['warm_up']:.1f} s | {row['loss']:.4f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
