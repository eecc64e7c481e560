"""`tf.estimator.train_and_evaluate`, in one process or as one task of a cluster."""

import collections
import logging
import math
import os
import time
from typing import Any

from tf1compat import train
from tf1compat.estimator.base import Estimator
from tf1compat.estimator.exporters import Exporter
from tf1compat.train.loops.hook_protocol import checked_hooks
from tf1compat.train.loops.session_manager import attempts

_log = logging.getLogger("tensorflow")


def _check_input(input_fn: Any, steps: Any) -> None:
    if not callable(input_fn):
        raise TypeError(f"input_fn must be a function, not {input_fn!r}")
    if steps is not None and steps <= 0:
        raise ValueError(f"The number of steps must be positive, not {steps}.")


class TrainSpec(collections.namedtuple("TrainSpec", "input_fn max_steps hooks")):
    """What `train_and_evaluate` trains on, and up to which global step."""

    def __new__(cls, input_fn: Any, max_steps: int | None = None, hooks: Any = None) -> TrainSpec:
        _check_input(input_fn, max_steps)
        return super().__new__(cls, input_fn, max_steps, tuple(checked_hooks(hooks)))


class EvalSpec(
    collections.namedtuple("EvalSpec", "input_fn steps name hooks exporters start_delay_secs throttle_secs")
):
    """What `train_and_evaluate` evaluates on, how often, and what it exports afterwards."""

    def __new__(
        cls,
        input_fn: Any,
        steps: int | None = 100,
        name: str | None = None,
        hooks: Any = None,
        exporters: Any = None,
        start_delay_secs: float = 120,
        throttle_secs: float = 600,
    ) -> EvalSpec:
        _check_input(input_fn, steps)
        exporters = (exporters,) if isinstance(exporters, Exporter) else tuple(exporters or ())
        if not all(isinstance(exporter, Exporter) for exporter in exporters):
            raise TypeError(f"exporters must be Exporter objects, not {exporters!r}")
        if len({exporter.name for exporter in exporters if exporter.name}) != len(exporters):
            raise ValueError("Each exporter needs a name of its own.")
        if min(start_delay_secs, throttle_secs) < 0:
            raise ValueError("start_delay_secs and throttle_secs cannot be negative.")
        hooks = tuple(checked_hooks(hooks))
        return super().__new__(cls, input_fn, steps, name, hooks, exporters, start_delay_secs, throttle_secs)


class _Evaluations(train.CheckpointSaverListener):
    """Evaluates and exports new checkpoints: the first, the last, and others no more often than the spec allows."""

    def __init__(self, estimator: Estimator, spec: EvalSpec, max_steps: int | None) -> None:
        self._estimator, self._spec, self._max_steps = estimator, spec, max_steps or math.inf
        self._timer = train.SecondOrStepTimer(every_secs=spec.throttle_secs)
        self._started = self.finished = False
        self._checkpoint: str | None = None
        self.results: tuple[Any, list[Any]] = None, []

    def evaluate_newest(self) -> bool:
        """Evaluate the newest checkpoint, and tell whether it was a new one."""
        estimator, spec = self._estimator, self._spec
        path = estimator.latest_checkpoint()
        if path is None or path == self._checkpoint:
            return False
        self._checkpoint = path
        result = estimator.evaluate(spec.input_fn, spec.steps, spec.hooks, path, spec.name)
        self._timer.update_last_triggered_step(result["global_step"])
        self.finished = bool(result["global_step"] >= self._max_steps)
        exports = [
            each.export(estimator, os.path.join(estimator.model_dir, "export", each.name), path, result, self.finished)
            for each in spec.exporters
        ]
        self.results = result, exports
        return True

    def after_save(self, session: Any, global_step_value: Any) -> None:
        if not self._started:
            self._started = True  # This checkpoint is from before the first step.
        elif self._timer.should_trigger_for_step(global_step_value):
            self.evaluate_newest()
        else:
            _log.info("Skip the current checkpoint eval due to throttle secs (%s secs).", self._spec.throttle_secs)

    def end(self, session: Any, global_step_value: Any) -> None:
        self.evaluate_newest()

    def follow(self) -> None:
        """Evaluate what other tasks save, until they have reached the last step."""
        time.sleep(self._spec.start_delay_secs)
        while not self.finished:
            next(filter(None, (self.evaluate_newest() for _ in attempts(1))))
            time.sleep(0 if self.finished else self._spec.throttle_secs)


def train_and_evaluate(estimator: Estimator, train_spec: TrainSpec, eval_spec: EvalSpec) -> Any:
    """Train, evaluating and exporting checkpoints on the way. A local run returns the last metrics and exports."""
    for value, kind in [(estimator, Estimator), (train_spec, TrainSpec), (eval_spec, EvalSpec)]:
        if not isinstance(value, kind):
            raise TypeError(f"Expected a tf.estimator.{kind.__name__}, not {value!r}")
    config, evaluations = estimator.config, _Evaluations(estimator, eval_spec, train_spec.max_steps)
    if config.task_type == "evaluator":
        return evaluations.follow()
    local = not config.master
    if local:
        _log.info("Running training and evaluation locally (non-distributed).")
    else:
        server = train.Server(
            config.cluster_spec, config.task_type, config.task_id, config.protocol, config.session_config
        )
        if config.task_type == "ps":
            return server.join()
    listeners = [evaluations] if local or config.task_type == "master" else None
    estimator.train(train_spec.input_fn, train_spec.hooks, max_steps=train_spec.max_steps, saving_listeners=listeners)
    return evaluations.results if local else None
