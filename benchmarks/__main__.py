"""Time plain TF1 workloads on tf1compat and on TensorFlow, and check that all compute the same loss."""

import argparse
import compileall
import contextlib
import dataclasses
import json
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from benchmarks import engines, report
from benchmarks.engines import OURS, Engine, Row
from benchmarks.results import Result

_SECTIONS = {"step": "Steps", "script": "Whole scripts, empty cache", "phase": "Phases"}
_WARM = "Whole scripts, warm cache"


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="workloads, their files or kinds (step, script, phase); by default all")
    add("--size", nargs="+", default=["small", "large"], choices=["small", "large", "held-out"])
    add(
        "--engines",
        nargs="+",
        choices=engines.NAMES,
        help="by default, all that TF115_PYTHON and TF2_PYTHON give",
    )
    add("--together", action="store_true", help="import each engine once: no process times, rougher memory")
    add("--seconds", type=float, default=0.5, help="how long to time steps for")
    add("--timeout", type=int, default=180, help="seconds after which a workload has failed")
    add("--list", action="store_true", help="list the workloads")
    add("--verbose", action="store_true", help="show the engines' own output")
    add("--json", type=Path, metavar="FILE")
    add("--markdown", type=Path, metavar="FILE")
    add("--chart", type=Path, metavar="FILE", help="an .svg or .png file")
    options = parser.parse_args()
    for name in options.engines or ():
        if variable := engines.lacks(name):
            parser.error(f"{name} needs {variable}, the path of its Python")
    options.engines = options.engines or [name for name in engines.NAMES if not engines.lacks(name)]
    catalogue = Engine(OURS, verbose=True).catalogue()
    if unknown := set(options.names).difference(*map(_labels, catalogue)):
        parser.error(f"no such workload: {', '.join(sorted(unknown))} (see --list)")
    options.workloads = [w for w in catalogue if not options.names or _labels(w) & set(options.names)]
    return options


def _labels(workload: Row) -> set[str]:
    return {workload["name"], workload["kind"], workload["module"].rpartition(".")[2]}


def _machine() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{cores} cores of {model[1] if model else platform.machine()}"


def _run(engine: Engine, job: Row, together: bool) -> list[Row]:
    """Run a job with an empty compile cache, and a script once more with what that left in it."""
    kind = job["kind"]

    def once(cache: str, section: str) -> list[Row]:
        run = engine.run_in_server if together and kind != "script" else engine.run_alone
        with tempfile.TemporaryDirectory() as folder:
            rows = run(job | {"folder": folder, "cache": cache})
        for row in rows:
            process = row.pop("process", None) if kind != "step" else None
            if kind == "script" and "error" not in row:
                row["seconds"] = process
        return [row | {"section": section} for row in rows]

    with tempfile.TemporaryDirectory() as cache:
        rows = once(cache, _SECTIONS[kind])
        if kind == "script":  # TensorFlow keeps nothing between processes
            rows += once(cache, _WARM) if engine.name == OURS else [rows[0] | {"section": _WARM}]
    return rows


def _measure(job: Row, running: list[Engine], together: bool) -> list[Result]:
    results: dict[tuple[str, str], Result] = {}
    for engine in running:
        rows = _run(engine, job, together)
        for row in rows:
            name = f"{job['name']}: {row.pop('phase')}" if "phase" in row else job["name"]
            section = row.pop("section")
            result = results.setdefault((name, section), Result(name, job["size"], section, job["tolerance"]))
            result.engines[engine.name] = row
        times = (row.get("error") or report.duration(row["seconds"]) for row in rows)
        print(f"{job['name']:24} {job['size']:9} {engine.name:10}", ", ".join(times), file=sys.stderr)
    return list(results.values())


def main() -> int:
    """Measure and report. The exit status is 1 if an engine failed or the losses differ."""
    options = _options()
    if options.list:
        for workload in options.workloads:
            print(f"{workload['name']:24} {workload['kind']:7} {' '.join(workload['sizes'])}")
        return 0
    compileall.compile_dir(engines.ROOT / OURS, quiet=2)  # as pip did for the others
    results: list[Result] = []
    with contextlib.ExitStack() as stack:
        running = [stack.enter_context(contextlib.closing(Engine(n, options.verbose))) for n in options.engines]
        for workload in options.workloads:
            for size in filter(workload["sizes"].__contains__, options.size):
                job = workload | {"size": size, "seconds": options.seconds, "timeout": options.timeout}
                results += _measure(job, running, options.together)
    results.sort(key=lambda result: ["Steps", _SECTIONS["script"], _WARM, "Phases"].index(result.section))

    text = report.markdown(results, options.engines, _machine())
    print(text)
    if options.markdown:
        options.markdown.write_text(text, encoding="utf-8")
    if options.json:
        content = {"machine": _machine(), "results": list(map(dataclasses.asdict, results))}
        options.json.write_text(json.dumps(content, indent=1), encoding="utf-8")
    if options.chart and any(map(Result.speedup, results)):
        report.draw_chart(results, options.chart)
    elif options.chart:
        print("No chart: it needs tf1compat and a TensorFlow to agree on some workload.", file=sys.stderr)
    return 1 if any(map(Result.faults, results)) else 0


if __name__ == "__main__":
    sys.exit(main())
