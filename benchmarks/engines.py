"""The four engines, and running a job on one."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
OURS = "tf1compat"
_TF2 = {"TF_USE_LEGACY_KERAS": "1"}
# The variable that names each interpreter, and the engine's own settings.
_ENGINES = {
    OURS: ("", {}),
    "tf115": ("TF115_PYTHON", {}),
    "tf2": ("TF2_PYTHON", _TF2),
    "tf2-xla": ("TF2_PYTHON", _TF2 | {"TF_XLA_FLAGS": "--tf_xla_auto_jit=2 --tf_xla_cpu_global_jit"}),
}
NAMES = list(_ENGINES)
Row = dict[str, Any]


def lacks(name: str) -> str | None:
    """Return the variable that must name an interpreter before this engine can run, if any."""
    variable = _ENGINES[name][0]
    return variable if variable and not os.path.exists(os.environ.get(variable, "")) else None


class Engine:
    """Starts workers in one interpreter."""

    def __init__(self, name: str, verbose: bool = False) -> None:
        self.name, self._verbose = name, verbose
        self._server: subprocess.Popen[str] | None = None

    def _start(self, mode: str) -> subprocess.Popen[str]:
        variable, settings = _ENGINES[self.name]
        python = [os.environ[variable]] if variable else [sys.executable, "-m", "tf1compat"]
        return subprocess.Popen(
            [*python, "-m", "benchmarks.worker", self.name, mode],
            cwd=ROOT,
            env=os.environ | settings | {"TF_CPP_MIN_LOG_LEVEL": "2"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if self._verbose else subprocess.DEVNULL,
            text=True,
        )

    def catalogue(self) -> list[Row]:
        """Describe every workload."""
        return json.loads(self._start("list").communicate()[0])

    def run_alone(self, job: Row) -> list[Row]:
        """Run a job in a new process, and time that too, less the window in which steps are timed."""
        start = time.perf_counter()
        rows = _rows(self._start("once").communicate(json.dumps(job))[0])
        elapsed = time.perf_counter() - start
        return [row | {"process": elapsed - row.get("window", 0)} for row in rows]

    def run_in_server(self, job: Row) -> list[Row]:
        """Run a job without importing the engine anew."""
        if self._server is None or self._server.poll() is not None:
            self._server = self._start("serve")
        assert self._server.stdin and self._server.stdout
        print(json.dumps(job), file=self._server.stdin, flush=True)
        return _rows(self._server.stdout.readline())

    def close(self) -> None:
        """Let the server end."""
        if self._server:
            self._server.communicate()


def _rows(answer: str) -> list[Row]:
    return json.loads(answer) if answer else [{"error": "crashed, or ran out of time"}]
