"""`tf.estimator.RunConfig`: an Estimator's settings, and its task in the cluster that TF_CONFIG describes."""

import copy
import json
import os
from typing import Any

from tf1compat import train
from tf1compat.train.loops.monitored import USE_DEFAULT, interval

_AMOUNTS = (
    "save_summary_steps",
    "save_checkpoints_steps",
    "save_checkpoints_secs",
    "keep_checkpoint_max",
    "keep_checkpoint_every_n_hours",
    "log_step_count_steps",
    "session_creation_timeout_secs",
)
_STRATEGIES = ("train_distribute", "eval_distribute", "experimental_distribute")
_OTHERS = (
    "model_dir",
    "tf_random_seed",
    "session_config",
    "device_fn",
    "protocol",
    "experimental_max_worker_delay_secs",
)
_CHIEFS = ("chief", "master")


class RunConfig:
    """Where and how often an Estimator saves, and which task it is. Each setting is a read-only attribute."""

    _settings: tuple[str, ...] = (*_AMOUNTS, *_STRATEGIES, *_OTHERS)

    def __init__(
        self,
        model_dir: Any = None,
        tf_random_seed: int | None = None,
        save_summary_steps: int | None = 100,
        save_checkpoints_steps: Any = USE_DEFAULT,
        save_checkpoints_secs: Any = USE_DEFAULT,
        session_config: Any = None,
        keep_checkpoint_max: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000,
        log_step_count_steps: int | None = 100,
        train_distribute: Any = None,
        device_fn: Any = None,
        protocol: str | None = None,
        eval_distribute: Any = None,
        experimental_distribute: Any = None,
        experimental_max_worker_delay_secs: float | None = None,
        session_creation_timeout_secs: float = 7200,
    ) -> None:
        save_checkpoints_secs, save_checkpoints_steps = interval(
            save_checkpoints_secs, save_checkpoints_steps, (600, None)
        )
        environment = json.loads(os.environ.get("TF_CONFIG") or "{}")
        shared = environment.get("model_dir")
        if model_dir and shared and os.fspath(model_dir) != shared:
            raise ValueError(f"model_dir is {model_dir!r} here, and {shared!r} in TF_CONFIG.")
        model_dir = shared if model_dir is None else model_dir
        arguments = locals()
        self._set({name: arguments[name] for name in RunConfig._settings})
        self._join_cluster(environment)

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)[f"_{name}"]
        except KeyError:
            raise AttributeError(f"RunConfig has no attribute '{name}'") from None

    def _set(self, settings: dict[str, Any]) -> None:
        if "model_dir" in settings and settings["model_dir"] is not None:
            settings["model_dir"] = os.fsdecode(settings["model_dir"])
            if not settings["model_dir"]:
                raise ValueError("model_dir cannot be empty.")
        for name, value in settings.items():
            if name not in self._settings:
                raise ValueError(f"'{name}' is none of a RunConfig's settings, which are {sorted(self._settings)}.")
            if name in _AMOUNTS and value is not None and value < 0:
                raise ValueError(f"{name} cannot be negative.")
            if name in _STRATEGIES and value is not None and getattr(value, "num_replicas_in_sync", None) != 1:
                raise NotImplementedError(f"tf1compat's Estimator runs one replica: {name} cannot be {value!r}.")
        for pair in [("steps", "secs"), ("secs", "steps")]:
            given, other = (f"save_checkpoints_{unit}" for unit in pair)
            if settings.get(given) is not None and settings.setdefault(other, None) is not None:
                raise ValueError("Give save_checkpoints_steps or save_checkpoints_secs, and not both.")
        vars(self).update({f"_{name}": value for name, value in settings.items()})

    def _join_cluster(self, environment: dict[str, Any]) -> None:
        jobs, task = environment.get("cluster") or {}, environment.get("task") or {}
        kind, index = task.get("type", "worker"), int(task.get("index", 0))
        trainers = [(job, i) for job in (*_CHIEFS, "worker") for i in range(len(jobs.get(job, ())))]
        if not jobs and (kind, index) != ("worker", 0):
            raise ValueError("TF_CONFIG names no cluster, so its task can only be worker 0.")
        if jobs and sum(job in _CHIEFS for job, _ in trainers) != 1:
            raise ValueError("The cluster of TF_CONFIG must have exactly one chief.")
        if jobs and not {"type", "index"} <= task.keys():
            raise ValueError("TF_CONFIG names a cluster, so its task needs a type and an index.")
        evaluates = kind == "evaluator"
        self._jobs = {} if evaluates else jobs
        order = sorted(self._jobs, key=lambda job: (job not in _CHIEFS, job == "ps", job))
        tasks = [(job, i) for job in order for i in range(len(jobs[job]))]
        if tasks and (kind, index) not in tasks:
            raise ValueError(f"The cluster of TF_CONFIG has no task {index} of the type '{kind}'.")
        self._task_type, self._task_id, self._service = kind, index, environment.get("service")
        self._is_chief = not jobs or kind in _CHIEFS
        self._global_id_in_cluster = tasks.index((kind, index)) if tasks else None if evaluates else 0
        self._master = environment.get("session_master", f"grpc://{jobs[kind][index]}" if len(tasks) > 1 else "")
        self._evaluation_master = environment.get("eval_session_master", "")
        self._num_ps_replicas = len(self._jobs.get("ps", ()))
        self._num_worker_replicas = 0 if evaluates else len(trainers) or 1

    @property
    def cluster_spec(self) -> Any:
        """The tasks that train together; empty for a local run and for the evaluator."""
        return train.ClusterSpec(self._jobs)

    def replace(self, **kwargs: Any) -> RunConfig:
        """Return a copy with some settings changed."""
        changed = copy.copy(self)
        changed._set(kwargs)
        return changed


def placement(config: RunConfig) -> Any:
    """Return the device function that puts variables on the parameter servers, or None."""
    if config.device_fn or not config.num_ps_replicas:
        return config.device_fn
    worker = f"/job:{config.task_type}/task:{config.task_id}"
    return train.replica_device_setter(config.num_ps_replicas, worker_device=worker, cluster=config.cluster_spec)
