"""Runs the method of an Experiment that suits this task."""

from collections.abc import Callable
from typing import Any

from tf1compat.contrib.learn.experiment import Experiment

_SCHEDULES = {"master": "train_and_evaluate", "ps": "run_std_server", "worker": "train"}


def run(
    experiment_fn: Callable[..., Experiment],
    output_dir: str | None = None,
    schedule: str | None = None,
    run_config: Any = None,
    hparams: Any = None,
) -> Any:
    """Call `experiment_fn(output_dir)` or `experiment_fn(run_config, hparams)`, and then its method `schedule`."""
    if bool(output_dir) == (run_config is not None):
        raise ValueError("Give exactly one of output_dir and run_config.")
    if output_dir and hparams is not None:
        raise ValueError("hparams requires run_config instead of output_dir.")
    experiment = experiment_fn(output_dir=output_dir) if output_dir else experiment_fn(run_config, hparams)
    if not isinstance(experiment, Experiment):
        raise TypeError(f"experiment_fn must return an Experiment, got {experiment!r}.")
    config = run_config or experiment.estimator.config
    schedule = schedule or _SCHEDULES.get(config.task_type if config.master else "master")
    if not schedule or not hasattr(experiment, schedule):
        raise ValueError(f"schedule must name a method of Experiment, got {schedule!r} for task '{config.task_type}'.")
    return getattr(experiment, schedule)()
