"""The benchmark command measures, compares and reports. No test looks at how long anything took."""

import json
import subprocess
import sys

import pytest

from benchmarks import engines, report
from benchmarks.results import Result


def result(name, ours, loss=1.0):
    rows = {"tf1compat": {"seconds": ours, "loss": loss}, "tf115": {"seconds": 8.0, "loss": 1.0}}
    return Result(name, "small", "Steps", 1e-3, rows | {"tf2": {"seconds": 4.0, "loss": 1.0001}})


def test_ratios_are_to_the_fastest_peer_and_only_for_equal_losses(tmp_path):
    results = [result("wins", 0.5), result("loses", 8.0), result("wrong", 0.1, loss=1.1)]
    assert [r.speedup() for r in results] == [8, 0.5, None]
    text = report.markdown(results, ["tf1compat", "tf115", "tf2"], "a machine")
    assert "Geometric mean 2.00x over 2 of 3; lowest 0.50x." in text
    assert "- wrong (small): the losses differ" in text
    report.draw_chart(results, tmp_path / "chart.svg")
    assert "0.50x" in (tmp_path / "chart.svg").read_text()


@pytest.mark.parametrize("mode", [[], ["--together"]])
def test_every_kind_of_figure_is_written(tmp_path, mode):
    command = [sys.executable, "-m", "benchmarks", "counter", "hello_world", "--seconds=0", *mode]
    command += ["--size=small", "--engines=tf1compat", f"--json={tmp_path / 'out.json'}"]
    subprocess.run(command, cwd=engines.ROOT, check=True)
    rows = [r["engines"]["tf1compat"] for r in json.loads((tmp_path / "out.json").read_text())["results"]]
    assert [row["loss"] for row in rows] == [4, 42, 42]
    assert {"seconds", "first_run", "memory"} <= set(rows[0])
