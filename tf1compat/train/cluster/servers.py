"""`tf.train.Server`."""

import threading
from typing import Any

from tf1compat.formats import messages
from tf1compat.graph import errors
from tf1compat.runtime.cluster.tasks import Task
from tf1compat.train.cluster.specs import ClusterSpec

# TF's other transports change no result.
_PROTOCOLS = ("grpc", "grpc+verbs", "grpc+gdr", "grpc+mpi")


def _the_only(choices: list[Any], argument: str) -> Any:
    if len(choices) != 1:
        raise ValueError(f"Pass `{argument}`, which may be any of {choices}.")
    return choices[0]


def _definition(given: Any, job_name: Any, task_index: Any, protocol: Any, config: Any) -> Any:
    definition = messages.ServerDef()
    if isinstance(given, messages.ServerDef):
        definition.CopyFrom(given)
    else:
        cluster = ClusterSpec(given)
        job_name = _the_only(cluster.jobs, "job_name") if job_name is None else job_name
        task_index = _the_only(cluster.task_indices(job_name), "task_index") if task_index is None else task_index
        definition.cluster.CopyFrom(cluster.as_cluster_def())
        definition.protocol = "grpc"
    for field, value in (("job_name", job_name), ("task_index", task_index), ("protocol", protocol)):
        if value is not None:
            setattr(definition, field, value)
    if config is not None:
        definition.default_session_config.MergeFrom(config)
    return definition


class Server:
    """One task of a cluster. Its variables outlive the sessions that have it as their target."""

    def __init__(
        self,
        server_or_cluster_def: Any,
        job_name: str | None = None,
        task_index: int | None = None,
        protocol: str | None = None,
        config: Any = None,
        start: bool = True,
    ) -> None:
        self._server_def = found = _definition(server_or_cluster_def, job_name, task_index, protocol, config)
        jobs = {job.name: dict(job.tasks) for job in found.cluster.job}
        if found.protocol not in _PROTOCOLS:
            raise errors.NotFoundError(None, None, f"The protocol must be in {_PROTOCOLS}, not '{found.protocol}'.")
        if found.job_name not in jobs:
            raise errors.InternalError(None, None, f"The cluster has no job '{found.job_name}', only {list(jobs)}.")
        if found.task_index not in jobs[found.job_name]:
            raise errors.InvalidArgumentError(None, None, f"Job '{found.job_name}' has no task {found.task_index}.")
        # A cluster of one task that names no port is for this process alone, so nothing need listen.
        private = [list(tasks.values()) for tasks in jobs.values()] == [["localhost:0"]]
        self._task = Task(jobs, found.job_name, found.task_index, found.default_session_config, private)
        if start:
            self.start()

    @staticmethod
    def create_local_server(config: Any = None, start: bool = True) -> Server:
        """Return a server for the sessions of this process."""
        return Server({"localhost": ["localhost:0"]}, config=config, start=start)

    @property
    def server_def(self) -> Any:
        return self._server_def

    @property
    def target(self) -> str:
        return self._task.target

    def start(self) -> None:
        """Start listening, if that has not been done."""
        self._task.start()

    def join(self) -> None:
        """Serve until the process is stopped."""
        threading.Event().wait()
