"""`tf.train.ClusterSpec`."""

from typing import Any


def _tasks(job: str, tasks: Any) -> dict[int, Any]:
    if not isinstance(tasks, list | tuple | dict):
        raise TypeError(f"Job {job!r} needs a list of addresses, or a dict of them by task index, not {tasks!r}.")
    return dict(tasks if isinstance(tasks, dict) else enumerate(tasks))


class ClusterSpec:
    """The address of each task of each job."""

    def __init__(self, cluster: Any) -> None:
        if isinstance(cluster, ClusterSpec):
            cluster = cluster._jobs
        elif type(cluster).__name__ == "ClusterDef":
            cluster = {job.name: dict(job.tasks) for job in cluster.job}
        if not isinstance(cluster, dict):
            raise TypeError(f"`cluster` must be a dict of addresses by job name, or a ClusterDef, not {cluster!r}.")
        self._jobs: dict[str, dict[int, Any]] = {job: _tasks(job, tasks) for job, tasks in cluster.items()}
        for job, tasks in self._jobs.items():
            if not all(isinstance(text, str | bytes) for text in (job, *tasks.values())):
                raise TypeError(f"Job names and addresses must be strings, but job {job!r} has {tasks}.")

    def __bool__(self) -> bool:
        return bool(self._jobs)

    def __eq__(self, other: object) -> bool:
        return self._jobs == (other._jobs if isinstance(other, ClusterSpec) else other)

    def __str__(self) -> str:
        return f"ClusterSpec({dict(sorted(self.as_dict().items()))})"

    @property
    def jobs(self) -> list[str]:
        return list(self._jobs)

    def _job(self, job_name: str) -> dict[int, Any]:
        if job_name not in self._jobs:
            raise ValueError(f"The cluster has no job {job_name!r}, only {self.jobs}.")
        return self._jobs[job_name]

    def as_dict(self) -> dict[str, Any]:
        """Return each job's addresses: a list, or a dict if the indices have gaps."""
        return {
            job: self.job_tasks(job) if tasks and max(tasks) + 1 == len(tasks) else dict(sorted(tasks.items()))
            for job, tasks in self._jobs.items()
        }

    def as_cluster_def(self) -> Any:
        """Return a ClusterDef."""
        jobs = [{"name": job, "tasks": tasks} for job, tasks in sorted(self._jobs.items())]
        from tf1compat.formats.messages import ClusterDef

        return ClusterDef(job=jobs)

    def num_tasks(self, job_name: str) -> int:
        """Return how many tasks a job has."""
        return len(self._job(job_name))

    def task_indices(self, job_name: str) -> list[int]:
        """Return a job's task indices, in order."""
        return sorted(self._job(job_name))

    def task_address(self, job_name: str, task_index: int) -> str:
        """Return one task's address."""
        if task_index not in self._job(job_name):
            raise ValueError(f"Job {job_name!r} has no task {task_index!r}, only {self.task_indices(job_name)}.")
        return self._jobs[job_name][task_index]

    def job_tasks(self, job_name: str) -> list[Any]:
        """Return a job's addresses by index, with None in any gap."""
        tasks = self._job(job_name)
        return [tasks.get(index) for index in range(max(tasks, default=-1) + 1)]
