"""`Experiment`: schedules of training, evaluation and export for an estimator."""

import functools
import logging
import math
import os
import time
from collections.abc import Callable, Iterable
from typing import Any

from tf1compat import train
from tf1compat.contrib.learn.exporting import ExportStrategy
from tf1compat.contrib.learn.monitors import ValidationMonitor, replace_monitors_with_hooks
from tf1compat.estimator.base import Estimator as CoreEstimator
from tf1compat.estimator.specs import call_with_wanted
from tf1compat.train import CheckpointSaverListener, Server, SessionRunHook

type Metrics = dict[str, Any]
type Predicate = Callable[..., bool]

_log = logging.getLogger("tensorflow")


def _should_continue(predicate: Predicate | None, metrics: Metrics | None, checkpoint_path: str | None) -> bool:
    if predicate is None:
        return True
    if not callable(predicate):
        raise ValueError(f"continuous_eval_predicate_fn must be callable or None, got {predicate!r}.")
    return call_with_wanted(functools.partial(predicate, metrics), checkpoint_path=checkpoint_path)


class _ExportListener(CheckpointSaverListener):
    """Calls `evaluate_and_export` for each new checkpoint."""

    def __init__(self, model_dir: str, evaluate_and_export: Callable[[str], tuple[Metrics, list[Any]]]) -> None:
        self._model_dir, self._evaluate_and_export = model_dir, evaluate_and_export
        self._latest_path: str | None = None
        self.results: tuple[Any, Any] = None, None

    def after_save(self, session: Any, global_step_value: int) -> None:
        if (path := train.latest_checkpoint(self._model_dir)) and path != self._latest_path:
            self._latest_path, self.results = path, self._evaluate_and_export(path)


class Experiment:
    """An estimator of `tf.estimator` or `tf.contrib.learn`, with its inputs and step counts."""

    def __init__(
        self,
        estimator: Any,
        train_input_fn: Callable[..., Any],
        eval_input_fn: Callable[..., Any],
        eval_metrics: Metrics | None = None,
        train_steps: int | None = None,
        eval_steps: int | None = 100,
        train_monitors: Iterable[Any] | None = None,
        eval_hooks: Iterable[SessionRunHook] | None = None,
        local_eval_frequency: int | None = None,
        eval_delay_secs: float = 120,
        continuous_eval_throttle_secs: float = 60,
        min_eval_frequency: int | None = None,
        delay_workers_by_global_step: bool = False,
        export_strategies: Any = None,
        train_steps_per_iteration: int | None = None,
        checkpoint_and_export: bool = False,
        saving_listeners: list[CheckpointSaverListener] | None = None,
        check_interval_secs: float | None = 5,
    ) -> None:
        self._is_core_estimator = isinstance(estimator, CoreEstimator)
        if self._is_core_estimator and eval_metrics is not None:
            raise ValueError("eval_metrics must be None for a tf.estimator.Estimator: use eval_metric_ops.")
        if not self._is_core_estimator and not (hasattr(estimator, "fit") and hasattr(estimator, "evaluate")):
            raise ValueError(f"estimator must have the methods fit and evaluate, got {estimator!r}.")
        if not self._is_core_estimator and saving_listeners is not None:
            raise ValueError("saving_listeners requires a tf.estimator.Estimator.")
        if not isinstance(train_steps_per_iteration, int | None):
            raise ValueError(f"train_steps_per_iteration must be an integer, got {train_steps_per_iteration!r}.")
        self._estimator, self._train_input_fn, self._eval_input_fn = estimator, train_input_fn, eval_input_fn
        self._eval_metrics, self._train_steps, self._eval_steps = eval_metrics, train_steps, eval_steps
        self._train_monitors, self._eval_hooks = list(train_monitors or ()), list(eval_hooks or ())
        self._local_eval_frequency, self._eval_delay_secs = local_eval_frequency, eval_delay_secs
        self._continuous_eval_throttle_secs = continuous_eval_throttle_secs
        self._min_eval_frequency = 1 if min_eval_frequency is None else min_eval_frequency
        self._delay_workers_by_global_step = delay_workers_by_global_step
        self._train_steps_per_iteration, self._checkpoint_and_export = train_steps_per_iteration, checkpoint_and_export
        self._saving_listeners, self._check_interval_secs = saving_listeners, check_interval_secs
        self._export_strategies: tuple[ExportStrategy, ...] = ()
        self.reset_export_strategies(export_strategies)

    estimator = property(lambda self: self._estimator)
    eval_metrics = property(lambda self: self._eval_metrics)
    train_steps = property(lambda self: self._train_steps)
    eval_steps = property(lambda self: self._eval_steps)

    def extend_train_hooks(self, additional_hooks: Iterable[Any]) -> None:
        """Add hooks or monitors to training."""
        self._train_monitors.extend(additional_hooks)

    def reset_export_strategies(self, new_export_strategies: Any = None) -> tuple[ExportStrategy, ...]:
        """Replace the export strategies, and return the previous ones."""
        is_single = isinstance(new_export_strategies, ExportStrategy)
        strategies = (new_export_strategies,) if is_single else tuple(new_export_strategies or ())
        if not all(isinstance(strategy, ExportStrategy) for strategy in strategies):
            raise ValueError(f"export_strategies must be ExportStrategy objects, got {new_export_strategies!r}.")
        previous, self._export_strategies = self._export_strategies, strategies
        return previous

    def _call_train(self, extra_hooks: Iterable[Any] = (), **steps: int | None) -> Any:
        hooks = replace_monitors_with_hooks([*self._train_monitors, *extra_hooks], self._estimator)
        if self._is_core_estimator:
            return self._estimator.train(self._train_input_fn, hooks, saving_listeners=self._saving_listeners, **steps)
        return self._estimator.fit(input_fn=self._train_input_fn, monitors=hooks, **steps)

    def _call_evaluate(self, name: str | None, checkpoint_path: str | None = None, **overrides: Any) -> Metrics:
        arguments: dict[str, Any] = {
            "input_fn": self._eval_input_fn,
            "steps": self._eval_steps,
            "hooks": self._eval_hooks,
        }
        if not self._is_core_estimator:
            arguments["metrics"] = self._eval_metrics
        return self._estimator.evaluate(name=name, checkpoint_path=checkpoint_path, **arguments | overrides)

    def _export_model(self, metrics: Metrics, checkpoint_path: str | None) -> list[Any]:
        base = os.path.join(self._estimator.model_dir, "export")
        return [
            strategy.export(self._estimator, os.fsencode(os.path.join(base, strategy.name)), checkpoint_path, metrics)
            for strategy in self._export_strategies
        ]

    def _evaluate_and_export(self, name: str | None, checkpoint_path: str | None = None) -> tuple[Metrics, list[Any]]:
        metrics = self._call_evaluate(name, checkpoint_path)
        return metrics, self._export_model(metrics, checkpoint_path)

    def _has_training_stopped(self, metrics: Metrics | None) -> bool:
        return bool(metrics and self._train_steps and metrics.get("global_step", 0) >= self._train_steps)

    def _start_server(self) -> Server:
        config = self._estimator.config
        if not (config.cluster_spec and config.master):
            raise ValueError("Cannot start a server: TF_CONFIG must give the cluster and this task's type and index.")
        return Server(config.cluster_spec, config.task_type, config.task_id, config=config.session_config)

    def train(self, delay_secs: float | None = None) -> Any:
        """Train up to `train_steps`. By default, each worker starts 5 seconds after the previous one."""
        return self._train_after_delay(delay_secs, [])

    def _train_after_delay(self, delay_secs: float | None, hooks: list[Any]) -> Any:
        config = self._estimator.config
        if config.cluster_spec and config.master:
            self._server = self._start_server()
        if delay_secs is None and self._delay_workers_by_global_step:
            hooks = [*hooks, train.GlobalStepWaiterHook(int(8000 * math.log(config.task_id + 1)))]
        else:
            time.sleep(min(60, 5 * config.task_id) if delay_secs is None else delay_secs)
        return self._call_train(hooks, max_steps=self._train_steps)

    def evaluate(self, delay_secs: float | None = None, name: str | None = None) -> Metrics:
        """Evaluate the newest checkpoint, after `delay_secs` or `eval_delay_secs`."""
        time.sleep(self._eval_delay_secs if delay_secs is None else delay_secs)
        return self._call_evaluate(name or "one_pass")

    def _train_with_validation(self, frequency: int | None) -> tuple[Metrics, list[Any]]:
        config, model_dir = self._estimator.config, self._estimator.model_dir
        interval = config.save_checkpoints_secs, config.save_checkpoints_steps
        if self._checkpoint_and_export and any(interval):
            listener = _ExportListener(model_dir, functools.partial(self._evaluate_and_export, "intermediate_export"))
            self._train_after_delay(0, [train.CheckpointSaverHook(model_dir, *interval, listeners=[listener])])
            return listener.results
        monitor = ValidationMonitor(
            input_fn=self._eval_input_fn,
            eval_steps=self._eval_steps,
            every_n_steps=frequency or 1,
            metrics=self._eval_metrics,
            hooks=self._eval_hooks,
            check_interval_secs=self._check_interval_secs,
        )
        self._train_after_delay(0, [monitor] if frequency else [])
        return self._evaluate_and_export(None)

    def train_and_evaluate(self) -> tuple[Metrics, list[Any]]:
        """Train while evaluating new checkpoints, and return the final metrics and exports."""
        return self._train_with_validation(self._min_eval_frequency)

    def local_run(self) -> tuple[Metrics, list[Any]]:
        """Do `train_and_evaluate` with `local_eval_frequency`."""
        return self._train_with_validation(self._local_eval_frequency)

    def continuous_train_and_eval(self, continuous_eval_predicate_fn: Predicate | None = None) -> tuple[Any, Any]:
        """Alternate `train_steps_per_iteration` training steps with an evaluation."""
        steps = self._train_steps_per_iteration or (self._train_steps // 10 if self._train_steps else 1000)
        metrics = exports = path = None
        while _should_continue(continuous_eval_predicate_fn, metrics, path) and not self._has_training_stopped(metrics):
            self._call_train(steps=steps)
            path = train.latest_checkpoint(self._estimator.model_dir)
            metrics, exports = self._evaluate_and_export("one_pass", path)
        return metrics, exports

    def _poll_checkpoints(
        self,
        evaluate: Callable[[str], Metrics],
        delay_secs: float | None,
        throttle_secs: float | None,
        only_once: bool,
        predicate: Predicate | None,
    ) -> None:
        time.sleep(self._eval_delay_secs if delay_secs is None else delay_secs)
        throttle_secs = self._continuous_eval_throttle_secs if throttle_secs is None else throttle_secs
        metrics = previous_path = None
        next_time = time.monotonic()
        while _should_continue(predicate, metrics, previous_path) and not self._has_training_stopped(metrics):
            time.sleep(max(0, next_time - time.monotonic()))
            next_time = time.monotonic() + throttle_secs
            path, metrics = train.latest_checkpoint(self._estimator.model_dir), {}
            if path and not (only_once and path == previous_path):
                previous_path, metrics = path, evaluate(path)

    def continuous_eval(
        self,
        delay_secs: float | None = None,
        throttle_delay_secs: float | None = None,
        evaluate_checkpoint_only_once: bool = True,
        continuous_eval_predicate_fn: Predicate | None = None,
        name: str = "continuous",
    ) -> None:
        """Evaluate and export the checkpoints that another task writes, until `train_steps`."""
        options = delay_secs, throttle_delay_secs, evaluate_checkpoint_only_once, continuous_eval_predicate_fn
        self._poll_checkpoints(lambda path: self._evaluate_and_export(name, path)[0], *options)

    def continuous_eval_on_train_data(
        self,
        delay_secs: float | None = None,
        throttle_delay_secs: float | None = None,
        continuous_eval_predicate_fn: Predicate | None = None,
        name: str = "continuous_on_train_data",
    ) -> None:
        """Like `continuous_eval`, on the training input and without exports."""
        evaluate = functools.partial(self._call_evaluate, name, input_fn=self._train_input_fn)
        self._poll_checkpoints(evaluate, delay_secs, throttle_delay_secs, True, continuous_eval_predicate_fn)

    def run_std_server(self) -> None:
        """Serve this task of the cluster until the process is terminated."""
        self._start_server().join()

    def test(self) -> Metrics:
        """Train, evaluate and export with one step each."""
        self._call_train(steps=1)
        metrics = self._call_evaluate("one_pass", steps=1, hooks=None)
        self._export_model(metrics, None)
        return metrics
