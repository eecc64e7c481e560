"""The servers of this process."""

import atexit
import contextlib
import functools
import itertools
import json
import threading
import weakref
from collections.abc import Sequence
from typing import Any

from tf1compat.graph import errors
from tf1compat.graph.devices import DeviceSpec
from tf1compat.graph.nodes import Operation
from tf1compat.runtime.cluster import coordination
from tf1compat.runtime.cluster.replica import Replica
from tf1compat.runtime.cluster.variables import ServerState, variable_name
from tf1compat.runtime.state import RunContext, SessionState

Jobs = dict[str, dict[int, str]]
_SCHEME = "grpc://"
_tasks: dict[str, Task] = {}  # by target
_lock = threading.RLock()
_private_numbers = itertools.count()


def _order(job: str) -> tuple[int, str]:
    return {"chief": 0, "master": 0, "ps": 2}.get(job, 1), job


class Task:
    """One task of a cluster, as this process acts for it. A `private` one has no address, and shares nothing."""

    def __init__(self, jobs: Jobs, job: str, index: int, config: Any = None, private: bool = False) -> None:
        self.jobs, self.job, self.index, self.config, self._private = jobs, job, index, config, private
        self.target = f"{_SCHEME}private-{next(_private_numbers)}" if private else _SCHEME + jobs[job][index]
        self.server_state = ServerState(self._is_shared)
        self.sessions: weakref.WeakSet[SessionState] = weakref.WeakSet()
        self.members = [(name, number) for name in sorted(jobs, key=_order) for number in sorted(jobs[name])]
        self.workers = [f"/job:{name}/task:{number}" for name, number in self.members if name != "ps"]
        self._has_ps = bool(jobs.get("ps"))
        self._service: Any = None

    @functools.cached_property
    def replica(self) -> Replica:
        job, index = next(member for member in self.members if member[0] == "ps" or not self._has_ps)
        host = None if self._private else self.jobs[job][index]
        return Replica(self.server_state, host, self.members.index((self.job, self.index)), self.workers)

    def start(self) -> None:
        """Listen, and become the target of this process's sessions."""
        with _lock:
            if not (self._private or self._service):
                self._service, self.jobs[self.job][self.index] = coordination.serve(self.jobs[self.job][self.index])
                atexit.register(self._service.shutdown)
                self.target = _SCHEME + self.jobs[self.job][self.index]
                with contextlib.closing(coordination.Store(self.jobs[self.job][self.index])) as store:
                    store.set_if_absent("task", json.dumps([self.jobs, self.job, self.index]).encode())
            _tasks[self.target] = self

    def _is_shared(self, name: str) -> bool:
        return not self._private and (name.startswith("/job:ps/") or not self._has_ps)

    def name_of(self, op: Operation) -> str:
        """Return the name under which all tasks know a variable or queue."""
        spec = DeviceSpec.from_string(op.device)
        job = spec.job if spec.job in self.jobs or (spec.job and not self._private) else self.job
        index = spec.task if spec.task is not None else self.index if job == self.job else 0
        return variable_name(f"/job:{job}/task:{index}", op)

    def shares(self, op: Operation) -> bool:
        """Tell whether a node is on a task whose variables all tasks see: a ps task, or any if there is none."""
        return self._is_shared(self.name_of(op))

    def reset(self, containers: Sequence[str]) -> None:
        """Forget the variables in these containers, or in the default one, and this process's named queues."""
        self.replica.reset(RunContext(self.server_state), containers or [""])
        self.server_state.release_resources()


def find(target: str) -> Task:
    """Return the task behind a target. For that of another process, this one runs the graphs in its name."""
    if not target.startswith(_SCHEME):
        message = f"A session's target must be empty or start with {_SCHEME}, as a server's does, but is '{target}'."
        raise errors.NotFoundError(None, None, message)
    if target not in _tasks:
        with contextlib.closing(coordination.Store(target.removeprefix(_SCHEME))) as store:
            while not (description := store.get("task", wait=True)):
                pass
        jobs, job, index = json.loads(description)
        jobs = {name: {int(number): address for number, address in tasks.items()} for name, tasks in jobs.items()}
        _tasks.setdefault(target, Task(jobs, job, index))
    return _tasks[target]
