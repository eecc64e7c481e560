"""Monitors: the training callbacks that preceded SessionRunHooks."""

import copy
import logging
import os
import time
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tf1compat import ops, summary, train
from tf1compat.estimator.base import Estimator as CoreEstimator
from tf1compat.estimator.specs import call_with_wanted
from tf1compat.graph.defaults import get_default_graph
from tf1compat.graph.nodes import Tensor
from tf1compat.runtime.session import Session
from tf1compat.train import NanLossDuringTrainingError
from tf1compat.train.loops.periodic_hooks import scalar_summary

type Fetch = Tensor | str
type Outputs = Mapping[Fetch, Any]

_log = logging.getLogger("tensorflow")


class BaseMonitor:
    """Callbacks around training. Steps are numbered from 1."""

    run_on_all_workers = False
    _begun = False
    _estimator: Any = None
    _current_epoch: int | None = None
    _current_step: int | None = None
    _max_steps: int | None = None

    def set_estimator(self, estimator: Any) -> None:
        """Receive the estimator that is being trained."""
        if estimator is None:
            raise ValueError("estimator cannot be None.")
        self._estimator = estimator

    def begin(self, max_steps: int | None = None) -> None:
        """Run before training, when the graph can still be changed."""
        if self._begun:
            raise ValueError("begin was called twice without end.")
        self._begun, self._max_steps = True, max_steps

    def end(self, session: Session | None = None) -> None:
        """Run after training."""
        if not self._begun:
            raise ValueError("end was called without begin.")
        self._begun, self._max_steps = False, None

    def epoch_begin(self, epoch: int) -> None:
        """Run before an epoch."""
        if self._current_epoch is not None or epoch < 0:
            raise ValueError(f"Cannot begin epoch {epoch}: the current epoch is {self._current_epoch}.")
        self._current_epoch = epoch

    def epoch_end(self, epoch: int) -> None:
        """Run after an epoch."""
        if self._current_epoch != epoch:
            raise ValueError(f"Cannot end epoch {epoch}: the current epoch is {self._current_epoch}.")
        self._current_epoch = None

    def step_begin(self, step: int) -> list[Fetch]:
        """Return the tensors, or their names, to fetch in this step."""
        if step < 0 or (self._max_steps is not None and step > self._max_steps):
            raise ValueError(f"Invalid step {step}.")
        self._current_step = step
        return []

    def step_end(self, step: int, output: Outputs) -> bool:
        """Receive the fetched values, and return whether training should stop."""
        if self._current_step != step:
            raise ValueError(f"Cannot end step {step}: the current step is {self._current_step}.")
        self._current_step = None
        return False

    def post_step(self, step: int, session: Session) -> None:
        """Run after every monitor's `step_end`."""


class EveryN(BaseMonitor):
    """Calls its `every_n_` methods for the first `first_n_steps` steps, and then every `every_n_steps`."""

    def __init__(self, every_n_steps: int = 100, first_n_steps: int = 1) -> None:
        self._every_n_steps, self._first_n_steps = every_n_steps, first_n_steps
        self._last_active_step = self._last_successful_step = 0
        self._is_active = False

    def every_n_step_begin(self, step: int) -> list[Fetch]:
        """Return the tensors to fetch in an active step."""
        return []

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        """Receive an active step's values, and return whether training should stop."""
        return False

    def every_n_post_step(self, step: int, session: Session | None) -> None:
        """Run after an active step, and after the last step."""

    def step_begin(self, step: int) -> list[Fetch]:
        super().step_begin(step)
        is_due = step >= self._last_active_step + self._every_n_steps
        self._is_active = is_due or step <= self._first_n_steps or step == self._max_steps
        return self.every_n_step_begin(step) if self._is_active else []

    def step_end(self, step: int, output: Outputs) -> bool:
        super().step_end(step, output)
        return self._is_active and self.every_n_step_end(step, output)

    def post_step(self, step: int, session: Session) -> None:
        if self._is_active:
            self.every_n_post_step(step, session)
            self._last_active_step = step
        self._last_successful_step = step

    def end(self, session: Session | None = None) -> None:
        super().end(session)
        if self._last_successful_step != self._last_active_step:
            self.every_n_post_step(self._last_successful_step, session)


class StopAtStep(BaseMonitor):
    """Stops training after `num_steps` steps, or at the step `last_step`."""

    run_on_all_workers = True

    def __init__(self, num_steps: int | None = None, last_step: int | None = None) -> None:
        if (num_steps is None) == (last_step is None):
            raise ValueError("Give exactly one of num_steps and last_step.")
        self._num_steps, self._last_step = num_steps or 0, last_step

    def step_end(self, step: int, output: Outputs) -> bool:
        super().step_end(step, output)
        if self._last_step is None:
            self._last_step = step + self._num_steps - 1
        return step >= self._last_step


def _format_values(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name} = {value!s}" for name, value in values.items())


class PrintTensor(EveryN):
    """Logs tensors, given as a list of names or as a dict from tag to name."""

    def __init__(self, tensor_names: Any, every_n: int = 100, first_n: int = 1) -> None:
        super().__init__(every_n, first_n)
        self._tensor_names = tensor_names if isinstance(tensor_names, dict) else {name: name for name in tensor_names}

    def every_n_step_begin(self, step: int) -> list[Fetch]:
        return list(self._tensor_names.values())

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        _log.info("Step %d: %s", step, _format_values({tag: outputs[name] for tag, name in self._tensor_names.items()}))
        return False


class LoggingTrainable(PrintTensor):
    """Logs the trainable variables whose names match `scope`."""

    def __init__(self, scope: str | None = None, every_n: int = 100, first_n: int = 1) -> None:
        super().__init__({}, every_n, first_n)
        self._scope = scope

    def begin(self, max_steps: int | None = None) -> None:
        super().begin(max_steps)
        self._tensor_names = {variable.name: variable.value() for variable in ops.trainable_variables(self._scope)}


class CaptureVariable(EveryN):
    """Records the value of the tensor `var_name` in the dict `values`, by step."""

    def __init__(self, var_name: str, every_n: int = 100, first_n: int = 1) -> None:
        super().__init__(every_n, first_n)
        self._var_name = var_name
        self.values: dict[int, Any] = {}

    def every_n_step_begin(self, step: int) -> list[Fetch]:
        return [self._var_name]

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        self.values[step] = outputs[self._var_name]
        return False


class _SummaryMonitor(EveryN):
    """Writes summaries to `summary_writer`, to `output_dir`, or to the estimator's directory."""

    def __init__(self, every_n_steps: int = 100, output_dir: str | None = None, summary_writer: Any = None) -> None:
        super().__init__(every_n_steps)
        self._summary_writer = summary_writer or (output_dir and summary.FileWriterCache.get(output_dir))

    def set_estimator(self, estimator: Any) -> None:
        super().set_estimator(estimator)
        self._summary_writer = self._summary_writer or summary.FileWriterCache.get(estimator.model_dir)


class SummarySaver(_SummaryMonitor):
    """Writes `summary_op`, or that of `scaffold`, every `save_steps` steps."""

    def __init__(
        self,
        summary_op: Fetch | None,
        save_steps: int = 100,
        output_dir: str | None = None,
        summary_writer: Any = None,
        scaffold: train.Scaffold | None = None,
    ) -> None:
        super().__init__(save_steps, output_dir, summary_writer)
        self._summary_op, self._scaffold = summary_op, scaffold

    def every_n_step_begin(self, step: int) -> list[Fetch]:
        if self._summary_op is None and self._scaffold:
            self._summary_op = self._scaffold.summary_op
        return [] if self._summary_op is None else [self._summary_op]

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        if self._summary_op is not None and self._summary_writer:
            self._summary_writer.add_summary(outputs[self._summary_op], step)
        return False


class StepCounter(_SummaryMonitor):
    """Writes the number of steps per second."""

    _last_report: tuple[int, float] | None = None

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        now = time.perf_counter()
        if self._last_report and self._summary_writer:
            rate = (step - self._last_report[0]) / (now - self._last_report[1])
            self._summary_writer.add_summary(scalar_summary({"global_step/sec": rate}), step)
        self._last_report = step, now
        return False


class NanLoss(EveryN):
    """Raises an error, or stops training, when the loss is NaN."""

    def __init__(self, loss_tensor: Tensor, every_n_steps: int = 100, fail_on_nan_loss: bool = True) -> None:
        super().__init__(every_n_steps)
        self._loss_tensor, self._fail_on_nan_loss = loss_tensor, fail_on_nan_loss

    def every_n_step_begin(self, step: int) -> list[Fetch]:
        return [self._loss_tensor]

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        if is_nan := bool(np.isnan(outputs[self._loss_tensor])):
            if self._fail_on_nan_loss:
                raise NanLossDuringTrainingError
            _log.warning("The loss is NaN at step %d: stopping.", step)
        return is_nan


class CheckpointSaver(BaseMonitor):
    """Saves a checkpoint every `save_secs` seconds or `save_steps` steps, and after the last step."""

    def __init__(
        self,
        checkpoint_dir: str,
        save_secs: float | None = None,
        save_steps: int | None = None,
        saver: train.Saver | None = None,
        checkpoint_basename: str = "model.ckpt",
        scaffold: Any = None,
    ) -> None:
        self._timer = train.SecondOrStepTimer(save_secs, save_steps)
        self._save_path = os.path.join(checkpoint_dir, checkpoint_basename)
        self._saver, self._scaffold, self._last_step = saver, scaffold, 0

    def _save_checkpoint(self, session: Session | None) -> None:
        self._timer.update_last_triggered_step(self._last_step)
        (self._saver or self._scaffold.saver).save(session, self._save_path, global_step=self._last_step)

    def post_step(self, step: int, session: Session) -> None:
        self._last_step = step
        if self._timer.should_trigger_for_step(step):
            self._save_checkpoint(session)

    def end(self, session: Session | None = None) -> None:
        super().end(session)
        if self._last_step != self._timer.last_triggered_step():
            self._save_checkpoint(session)


class ValidationMonitor(EveryN):
    """Evaluates each new checkpoint, and optionally stops when a metric no longer improves."""

    def __init__(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        eval_steps: int | None = None,
        every_n_steps: int = 100,
        metrics: dict[str, Any] | None = None,
        hooks: list[train.SessionRunHook] | None = None,
        early_stopping_rounds: int | None = None,
        early_stopping_metric: str = "loss",
        early_stopping_metric_minimize: bool = True,
        name: str | None = None,
        check_interval_secs: float | None = 5,
    ) -> None:
        super().__init__(every_n_steps, first_n_steps=-1)
        if x is None and input_fn is None:
            raise ValueError("Give x or input_fn.")
        self.x, self.y, self.input_fn, self.batch_size = x, y, input_fn, batch_size
        self.eval_steps, self.metrics, self.hooks, self.name = eval_steps, metrics, hooks, name
        self.early_stopping_rounds, self.early_stopping_metric = early_stopping_rounds, early_stopping_metric
        self.early_stopping_metric_minimize = early_stopping_metric_minimize
        self._check_interval_secs, self._next_check_time = check_interval_secs or 0, -np.inf
        self._latest_path: str | None = None
        self.early_stopped = False
        self.best_step: Any = None
        self.best_value: Any = None
        self.best_metrics: dict[str, Any] | None = None

    def _evaluate_estimator(self) -> dict[str, Any]:
        arguments = {"x": self.x, "y": self.y, "batch_size": self.batch_size, "metrics": self.metrics}
        arguments = {name: value for name, value in arguments.items() if value is not None}
        if arguments and isinstance(self._estimator, CoreEstimator):
            raise ValueError(f"A tf.estimator.Estimator is evaluated with input_fn, not with {', '.join(arguments)}.")
        return self._estimator.evaluate(
            input_fn=self.input_fn, steps=self.eval_steps, hooks=self.hooks, name=self.name, **arguments
        )

    def every_n_step_end(self, step: int, outputs: Outputs) -> bool:
        if self._estimator is None:
            raise ValueError("set_estimator was not called.")
        if time.monotonic() < self._next_check_time:
            return False
        self._next_check_time = time.monotonic() + self._check_interval_secs
        if (path := train.latest_checkpoint(self._estimator.model_dir)) in (None, self._latest_path):
            return False
        self._latest_path, results = path, self._evaluate_estimator()
        _log.info("Validation (step %d): %s", step, _format_values(results))
        if self.early_stopping_rounds is None:
            return False
        if self.early_stopping_metric not in results:
            raise ValueError(f"early_stopping_metric '{self.early_stopping_metric}' is not among {sorted(results)}.")
        value, best = results[self.early_stopping_metric], self.best_value
        if best is None or (value < best if self.early_stopping_metric_minimize else value > best):
            self.best_step, self.best_value, self.best_metrics = step, value, copy.deepcopy(results)
        self.early_stopped = bool(step - self.best_step >= self.early_stopping_rounds)
        if self.early_stopped:
            _log.info(
                "Stopping. Best step: %d with %s = %s.", self.best_step, self.early_stopping_metric, self.best_value
            )
        return self.early_stopped


def get_default_monitors(
    loss_op: Tensor | None = None,
    summary_op: Tensor | None = None,
    save_summary_steps: int = 100,
    output_dir: str | None = None,
    summary_writer: Any = None,
) -> list[BaseMonitor]:
    """Return monitors that log `loss_op` and write `summary_op`."""
    monitors: list[BaseMonitor] = [] if loss_op is None else [PrintTensor({"loss": loss_op.name})]
    if summary_op is not None:
        monitors.append(SummarySaver(summary_op, save_summary_steps, output_dir, summary_writer))
    return monitors


class RunHookAdapterForMonitors(train.SessionRunHook):
    """Runs monitors as one SessionRunHook."""

    def __init__(self, monitors: list[BaseMonitor]) -> None:
        self._monitors = monitors

    def begin(self) -> None:
        self._graph, self._global_step = get_default_graph(), train.get_global_step()
        for monitor in self._monitors:
            monitor.begin(max_steps=None)

    def before_run(self, run_context: Any) -> train.SessionRunArgs:
        # Read in a run of its own: a fetch beside the training op could see the step before or after the increment.
        self._step = int(run_context.session.run(self._global_step)) + 1
        requests = [fetch for monitor in self._monitors for fetch in monitor.step_begin(self._step) or ()]
        return train.SessionRunArgs(
            {fetch: f"{fetch}:0" if isinstance(fetch, str) and ":" not in fetch else fetch for fetch in requests}
        )

    def after_run(self, run_context: Any, run_values: Any) -> None:
        for monitor in self._monitors:
            if monitor.step_end(self._step, run_values.results or {}):
                run_context.request_stop()
        for monitor in self._monitors:
            monitor.post_step(self._step, run_context.session)

    def end(self, session: Session) -> None:
        for monitor in self._monitors:
            call_with_wanted(monitor.end, session=session)


def replace_monitors_with_hooks(monitors_or_hooks: Iterable[Any] | None, estimator: Any) -> list[train.SessionRunHook]:
    """Return the hooks among `monitors_or_hooks`, followed by one hook for the monitors that this task runs."""
    hooks, monitors = [], []
    for callback in monitors_or_hooks or ():
        if isinstance(callback, train.SessionRunHook):
            hooks.append(callback)
        elif estimator.config.is_chief or callback.run_on_all_workers:
            callback.set_estimator(estimator)
            monitors.append(callback)
    return [*hooks, RunHookAdapterForMonitors(monitors)] if monitors else hooks
