"""Hooks that log or save something every so many steps or seconds."""

import json
import logging
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from tf1compat.formats import messages
from tf1compat.graph.defaults import GraphKeys, get_collection, get_default_graph
from tf1compat.summary.file_writer import FileWriterCache
from tf1compat.train.loops.hook_protocol import (
    SessionRunArgs,
    SessionRunContext,
    SessionRunHook,
    SessionRunValues,
    StepHook,
)
from tf1compat.train.optimizers.training_util import get_global_step
from tf1compat.train.saving.meta_graph_export import create_meta_graph_def, write_graph

_log = logging.getLogger("tensorflow")


def scalar_summary(values: dict[str, Any]) -> Any:
    """Return a Summary message of numbers, by tag."""
    return messages.Summary(value=[{"tag": tag, "simple_value": float(value)} for tag, value in values.items()])


def record_graph(graph: Any, saver: Any, directory: Any, writer: Any) -> None:
    """Write `graph` as graph.pbtxt in `directory` and to the event file of `writer`; either may be None."""
    graph_def = graph.as_graph_def(add_shapes=True)
    if directory:
        write_graph(graph_def, directory, "graph.pbtxt")
    if writer:
        writer.add_graph(graph_def)
        writer.add_meta_graph(
            create_meta_graph_def(graph_def=graph_def, saver_def=saver.saver_def if saver else None, graph=graph)
        )


def record_checkpoint(writer: Any, path: str, step: Any) -> None:
    """Note in an event file that a checkpoint was saved."""
    writer.add_session_log(messages.SessionLog(status=messages.SessionLog.CHECKPOINT, checkpoint_path=path), step)


def record_start(writer: Any, step: Any) -> None:
    """Note in an event file that training starts here, so that TensorBoard drops the later steps of earlier runs."""
    writer.add_session_log(messages.SessionLog(status=messages.SessionLog.START), step)


class SecondOrStepTimer:
    """Is due at first, and then once in `every_secs` seconds or `every_steps` steps."""

    def __init__(self, every_secs: float | None = None, every_steps: int | None = None) -> None:
        if (every_secs is None) == (every_steps is None):
            raise ValueError("Give the interval either in seconds or in steps, and not in both.")
        self._every_secs: Any = every_secs
        self._every_steps: Any = every_steps
        self.reset()

    def reset(self) -> None:
        """Forget when it was last due."""
        self._last_triggered_step: Any = None
        self._last_triggered_time: Any = None

    def should_trigger_for_step(self, step: Any) -> bool:
        """Tell whether the interval has passed."""
        last = self._last_triggered_step
        if last is None:
            return True
        if self._every_secs is None:
            return step >= last + self._every_steps and step != last
        return time.time() >= self._last_triggered_time + self._every_secs and step != last

    def update_last_triggered_step(self, step: Any) -> tuple[Any, Any]:
        """Start a new interval, and return the seconds and steps of the last one, which are None at first."""
        now, then, last = time.time(), self._last_triggered_time, self._last_triggered_step
        self._last_triggered_time, self._last_triggered_step = now, step
        return (None, None) if last is None else (now - then, step - last)

    def last_triggered_step(self) -> Any:
        """Return the step at which the present interval began, or None."""
        return self._last_triggered_step


class LoggingTensorHook(SessionRunHook):
    """Logs the values of tensors at an interval of runs or seconds, at the end, or both."""

    def __init__(
        self,
        tensors: Any,
        every_n_iter: int | None = None,
        every_n_secs: float | None = None,
        at_end: bool = False,
        formatter: Callable[[Any], str] | None = None,
    ) -> None:
        if every_n_iter is not None and every_n_iter <= 0:
            raise ValueError(f"every_n_iter must be positive, not {every_n_iter}.")
        only_at_end = at_end and every_n_iter is None and every_n_secs is None
        self._timer = None if only_at_end else SecondOrStepTimer(every_n_secs, every_n_iter)
        self._tensors = tensors if isinstance(tensors, dict) else {tensor: tensor for tensor in tensors}
        self._tag_order = sorted(tensors) if isinstance(tensors, dict) else list(tensors)
        self._formatter, self._log_at_end = formatter, at_end

    def begin(self) -> None:
        if self._timer:
            self._timer.reset()
        self._iter_count = 0
        self._current_tensors = {tag: self._element(tensor) for tag, tensor in self._tensors.items()}

    @staticmethod
    def _element(tensor: Any) -> Any:
        graph = get_default_graph()
        if not isinstance(tensor, str):
            if getattr(tensor, "graph", None) is not graph:
                raise ValueError(f"{tensor!r} cannot be logged: it is no part of the default graph.")
            return tensor
        if ":" not in tensor and len(graph.get_operation_by_name(tensor).outputs) > 1:
            raise ValueError(f"The node '{tensor}' has several outputs: name one, as in '{tensor}:0'.")
        return graph.as_graph_element(tensor if ":" in tensor else tensor + ":0")

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        self._should_trigger = self._timer is not None and self._timer.should_trigger_for_step(self._iter_count)
        return SessionRunArgs(self._current_tensors) if self._should_trigger else None

    def _log_tensors(self, tensor_values: Any) -> None:
        seconds = self._timer.update_last_triggered_step(self._iter_count)[0] if self._timer else None
        with np.printoptions(suppress=True):
            if self._formatter:
                line = self._formatter(tensor_values)
            else:
                line = ", ".join(f"{tag!s} = {tensor_values[tag]!s}" for tag in self._tag_order)
                line += "" if seconds is None else f" ({seconds:.3f} sec)"
            _log.info(line)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if self._should_trigger:
            self._log_tensors(run_values.results)
        self._iter_count += 1

    def end(self, session: Any) -> None:
        if self._log_at_end:
            self._log_tensors(session.run(self._current_tensors))


class _TimedHook(StepHook):
    """Calls `_act` after each run that brings the global step, or the clock, to the end of an interval."""

    _timer: SecondOrStepTimer

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if self._timer.should_trigger_for_step(run_values.results + 1):
            step = self._step(run_context.session)
            if self._timer.should_trigger_for_step(step):
                self._act(run_context, step, *self._timer.update_last_triggered_step(step))

    def _act(self, run_context: SessionRunContext, step: Any, seconds: Any, steps: Any) -> None:
        raise NotImplementedError


class StepCounterHook(_TimedHook):
    """Logs the steps per second, and writes them as a summary."""

    def __init__(
        self,
        every_n_steps: int | None = 100,
        every_n_secs: float | None = None,
        output_dir: Any = None,
        summary_writer: Any = None,
    ) -> None:
        self._timer = SecondOrStepTimer(every_n_secs, every_n_steps)
        self._output_dir, self._summary_writer = output_dir, summary_writer

    def begin(self) -> None:
        super().begin()
        if self._summary_writer is None and self._output_dir:
            self._summary_writer = FileWriterCache.get(self._output_dir)
        self._summary_tag = get_global_step().op.name + "/sec"

    def _act(self, run_context: SessionRunContext, step: Any, seconds: Any, steps: Any) -> None:
        if seconds:
            self._log_and_record(steps, seconds, step)

    def _log_and_record(self, elapsed_steps: Any, elapsed_time: float, global_step: Any) -> None:
        rate = elapsed_steps / elapsed_time
        if self._summary_writer is not None:
            self._summary_writer.add_summary(scalar_summary({self._summary_tag: rate}), global_step)
        _log.info("%s: %g", self._summary_tag, rate)


class CheckpointSaverListener:
    """Base class for code that a CheckpointSaverHook calls around each save."""

    def begin(self) -> None:
        """Prepare, while nodes can still be added to the graph."""

    def before_save(self, session: Any, global_step_value: Any) -> None:
        """Act before a checkpoint is written."""

    def after_save(self, session: Any, global_step_value: Any) -> bool | None:
        """Act after a checkpoint is written. Returning True stops the training."""
        return None

    def end(self, session: Any, global_step_value: Any) -> None:
        """Act when the session ends."""


class CheckpointSaverHook(_TimedHook):
    """Saves a checkpoint at the start, at an interval, and at the end."""

    def __init__(
        self,
        checkpoint_dir: Any,
        save_secs: float | None = None,
        save_steps: int | None = None,
        saver: Any = None,
        checkpoint_basename: str = "model.ckpt",
        scaffold: Any = None,
        listeners: Any = None,
    ) -> None:
        _log.info("Create CheckpointSaverHook.")
        if saver is not None and scaffold is not None:
            raise ValueError("Give either saver or scaffold, and not both.")
        self._saver, self._scaffold, self._listeners = saver, scaffold, list(listeners or ())
        self._checkpoint_dir, self._save_path = checkpoint_dir, os.path.join(checkpoint_dir, checkpoint_basename)
        self._timer = SecondOrStepTimer(save_secs, save_steps)

    def begin(self) -> None:
        super().begin()
        self._summary_writer = FileWriterCache.get(self._checkpoint_dir)
        for listener in self._listeners:
            listener.begin()

    def after_create_session(self, session: Any, coord: Any) -> None:
        step = self._step(session)
        record_graph(session.graph, self._get_saver(), self._checkpoint_dir, self._summary_writer)
        self._save(session, step)
        self._timer.update_last_triggered_step(step)

    def _act(self, run_context: SessionRunContext, step: Any, seconds: Any, steps: Any) -> None:
        if self._save(run_context.session, step):
            run_context.request_stop()

    def end(self, session: Any) -> None:
        step = self._step(session)
        if step != self._timer.last_triggered_step():
            self._save(session, step)
        for listener in self._listeners:
            listener.end(session, step)

    def _save(self, session: Any, step: Any) -> bool:
        """Save, and tell whether a listener wants the training to stop."""
        _log.info("Saving checkpoints for %d into %s.", step, self._save_path)
        for listener in self._listeners:
            listener.before_save(session, step)
        self._get_saver().save(session, self._save_path, global_step=step)
        record_checkpoint(self._summary_writer, self._save_path, step)
        stoppers = [listener for listener in self._listeners if listener.after_save(session, step)]
        for listener in stoppers:
            _log.info("Training stops at the request of %s.", listener)
        return bool(stoppers)

    def _get_saver(self) -> Any:
        if self._scaffold is not None:
            return self._scaffold.saver
        if self._saver is None:
            savers = get_collection(GraphKeys.SAVERS)
            if len(savers) != 1:
                raise RuntimeError(f"Pass a saver or a scaffold: the SAVERS collection holds {len(savers)}, not one.")
            self._saver = savers[0]
        return self._saver


class SummarySaverHook(StepHook):
    """Fetches summaries with a run at an interval, and writes them."""

    def __init__(
        self,
        save_steps: int | None = None,
        save_secs: float | None = None,
        output_dir: Any = None,
        summary_writer: Any = None,
        scaffold: Any = None,
        summary_op: Any = None,
    ) -> None:
        if (scaffold is None) == (summary_op is None):
            raise ValueError("Give either scaffold or summary_op, and not both.")
        self._summary_op, self._scaffold = summary_op, scaffold
        self._output_dir, self._summary_writer = output_dir, summary_writer
        self._timer = SecondOrStepTimer(save_secs, save_steps)

    def begin(self) -> None:
        super().begin()
        if self._summary_writer is None and self._output_dir:
            self._summary_writer = FileWriterCache.get(self._output_dir)
        self._next_step: Any = None

    def _get_summary_op(self) -> list[Any]:
        found = self._scaffold.summary_op if self._summary_op is None else self._summary_op
        return [] if found is None else found if isinstance(found, list) else [found]

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs:
        self._request_summary = self._next_step is None or self._timer.should_trigger_for_step(self._next_step)
        return SessionRunArgs(self._get_summary_op() if self._request_summary else self._global_step_tensor)

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        if not self._summary_writer:
            return
        if not self._request_summary:
            self._next_step = run_values.results + 2
            return
        step = self._step(run_context.session)
        if self._next_step is None:
            record_start(self._summary_writer, step)
        self._timer.update_last_triggered_step(step)
        for summary in run_values.results:
            self._summary_writer.add_summary(summary, step)
        self._next_step = step + 1

    def end(self, session: Any = None) -> None:
        if self._summary_writer:
            self._summary_writer.flush()


class ProfilerHook(_TimedHook):
    """Writes timeline-STEP.json at an interval. A run is one executable, so the trace shows it as one span."""

    def __init__(
        self,
        save_steps: int | None = None,
        save_secs: float | None = None,
        output_dir: Any = "",
        show_dataflow: bool = True,
        show_memory: bool = False,
    ) -> None:
        self._output_dir = Path(output_dir)
        self._timer = SecondOrStepTimer(save_secs, save_steps)

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        self._started = time.time()
        return super().before_run(run_context)

    def _act(self, run_context: SessionRunContext, step: Any, seconds: Any, steps: Any) -> None:
        if seconds is None:
            return  # The first run builds the plan, and is unlike the others.
        span = {"ts": self._started * 1e6, "dur": (time.time() - self._started) * 1e6}
        trace = {"traceEvents": [{"name": "Session.run", "ph": "X", "pid": 0, "tid": 0, **span}]}
        path = self._output_dir / f"timeline-{step}.json"
        _log.info("Saving timeline for %d into '%s'.", step, path)
        self._output_dir.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(trace))
