"""Hooks that end an Estimator's training by the results of its evaluations."""

import logging
import operator
from collections.abc import Callable
from typing import Any

from tf1compat.estimator.exporters import read_eval_metrics
from tf1compat.train.loops.hook_protocol import SessionRunContext, SessionRunValues, StepHook
from tf1compat.train.loops.periodic_hooks import SecondOrStepTimer

_log = logging.getLogger("tensorflow")


class _StopWhen(StepHook):
    def __init__(self, should_stop_fn: Callable[[], bool], timer: SecondOrStepTimer) -> None:
        self._should_stop_fn, self._timer = should_stop_fn, timer

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if self._timer.should_trigger_for_step(run_values.results):
            self._timer.update_last_triggered_step(run_values.results)
            if self._should_stop_fn():
                _log.info("Requesting early stopping at global step %d", run_values.results)
                run_context.request_stop()


def make_early_stopping_hook(
    estimator: Any, should_stop_fn: Callable[[], bool], run_every_secs: Any = 60, run_every_steps: Any = None
) -> StepHook:
    """Return a hook that asks `should_stop_fn` at an interval whether to stop."""
    return _StopWhen(should_stop_fn, SecondOrStepTimer(run_every_secs, run_every_steps))


def _history(estimator: Any, metric_name: str, eval_dir: Any, min_steps: int) -> list[tuple[int, float]]:
    results = read_eval_metrics(eval_dir or estimator.eval_dir())
    return [(step, values[metric_name]) for step, values in results.items() if step >= min_steps]


def _threshold_hook(passes: Callable[[float, float], bool]) -> Callable[..., StepHook]:
    def make(
        estimator: Any,
        metric_name: str,
        threshold: float,
        eval_dir: Any = None,
        min_steps: int = 0,
        run_every_secs: Any = 60,
        run_every_steps: Any = None,
    ) -> StepHook:
        """Return a hook that stops the training once an evaluation's metric has passed `threshold`."""

        def passed() -> bool:
            return any(passes(value, threshold) for _, value in _history(estimator, metric_name, eval_dir, min_steps))

        return make_early_stopping_hook(estimator, passed, run_every_secs, run_every_steps)

    return make


def _has_stalled(history: list[tuple[int, float]], better: Callable[[float, float], bool], patience: int) -> bool:
    best = None
    for step, value in history:
        if best is None or better(value, best[1]):
            best = step, value
        if step - best[0] >= patience:
            return True
    return False


stop_if_higher_hook = _threshold_hook(operator.gt)
stop_if_lower_hook = _threshold_hook(operator.lt)


def stop_if_no_increase_hook(
    estimator: Any,
    metric_name: str,
    max_steps_without_increase: int,
    eval_dir: Any = None,
    min_steps: int = 0,
    run_every_secs: Any = 60,
    run_every_steps: Any = None,
) -> StepHook:
    """Return a hook that stops the training when a metric has had no new high for so many steps."""
    source = estimator, metric_name, eval_dir, min_steps
    timer = SecondOrStepTimer(run_every_secs, run_every_steps)
    return _StopWhen(lambda: _has_stalled(_history(*source), operator.gt, max_steps_without_increase), timer)


def stop_if_no_decrease_hook(
    estimator: Any,
    metric_name: str,
    max_steps_without_decrease: int,
    eval_dir: Any = None,
    min_steps: int = 0,
    run_every_secs: Any = 60,
    run_every_steps: Any = None,
) -> StepHook:
    """Return a hook that stops the training when a metric has had no new low for so many steps."""
    source = estimator, metric_name, eval_dir, min_steps
    timer = SecondOrStepTimer(run_every_secs, run_every_steps)
    return _StopWhen(lambda: _has_stalled(_history(*source), operator.lt, max_steps_without_decrease), timer)
