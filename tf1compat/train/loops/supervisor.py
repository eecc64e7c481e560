"""`tf.train.Supervisor`, which saves checkpoints and summaries from threads of its own."""

import contextlib
import logging
import os
from collections.abc import Callable, Iterator
from typing import Any

from tf1compat import ops, summary
from tf1compat.formats import messages
from tf1compat.graph import errors
from tf1compat.graph.defaults import GraphKeys, add_to_collection, get_collection, get_default_graph
from tf1compat.train.feeding.coordination import Coordinator, LooperThread
from tf1compat.train.loops.periodic_hooks import (
    SecondOrStepTimer,
    record_checkpoint,
    record_graph,
    record_start,
    scalar_summary,
)
from tf1compat.train.loops.scaffolding import Scaffold
from tf1compat.train.loops.session_manager import SessionManager
from tf1compat.train.optimizers.training_util import get_global_step
from tf1compat.train.saving.saver import Saver

_log = logging.getLogger("tensorflow")
USE_DEFAULT = 0


def is_default(argument: Any) -> bool:
    """Tell whether an argument, which may be a tensor, was left at USE_DEFAULT."""
    return isinstance(argument, int) and argument == USE_DEFAULT


def _chosen(argument: Any, key: str, make: Callable[[], Any]) -> Any:
    """Return an argument, or for USE_DEFAULT the first item of a collection, which is made if need be."""
    if not is_default(argument):
        return argument
    if not get_collection(key) and (made := make()) is not None:
        add_to_collection(key, made)
    return next(iter(get_collection(key)), None)


class Supervisor:
    """Prepares a session, and runs the threads that fill its queues and save its checkpoints and summaries."""

    USE_DEFAULT = USE_DEFAULT

    def __init__(
        self,
        graph: Any = None,
        ready_op: Any = USE_DEFAULT,
        ready_for_local_init_op: Any = USE_DEFAULT,
        is_chief: bool = True,
        init_op: Any = USE_DEFAULT,
        init_feed_dict: Any = None,
        local_init_op: Any = USE_DEFAULT,
        logdir: Any = None,
        summary_op: Any = USE_DEFAULT,
        saver: Any = USE_DEFAULT,
        global_step: Any = USE_DEFAULT,
        save_summaries_secs: float | None = 120,
        save_model_secs: float | None = 600,
        recovery_wait_secs: float = 30,
        stop_grace_secs: float = 120,
        checkpoint_basename: str = "model.ckpt",
        session_manager: Any = None,
        summary_writer: Any = USE_DEFAULT,
        init_fn: Callable[[Any], Any] | None = None,
        local_init_run_options: Any = None,
    ) -> None:
        self._graph = graph = get_default_graph() if graph is None else graph
        with graph.as_default():
            self.ready_op = _chosen(ready_op, GraphKeys.READY_OP, ops.report_uninitialized_variables)
            self.ready_for_local_init_op = _chosen(
                ready_for_local_init_op, GraphKeys.READY_FOR_LOCAL_INIT_OP, lambda: None
            )
            self.init_op = _chosen(init_op, GraphKeys.INIT_OP, ops.global_variables_initializer)
            self._local_init_op = _chosen(local_init_op, GraphKeys.LOCAL_INIT_OP, Scaffold.default_local_init_op)
            self.saver = _chosen(saver, GraphKeys.SAVERS, lambda: Saver() if ops.global_variables() else None)
            self.summary_op = _chosen(summary_op, GraphKeys.SUMMARY_OP, summary.merge_all)
            self.global_step = get_global_step() if is_default(global_step) else global_step
        self.is_chief, self.init_feed_dict, self._init_fn = is_chief, init_feed_dict, init_fn
        self.coord, self._stop_grace_secs = Coordinator(), stop_grace_secs
        self._logdir = logdir if is_chief else None
        self.save_summaries_secs = save_summaries_secs if is_chief else None
        self.save_model_secs = save_model_secs if is_chief else None
        self.save_path: Any = os.path.join(logdir, checkpoint_basename) if self._logdir else None
        if is_default(summary_writer):
            summary_writer = summary.FileWriter(logdir) if self._logdir else None
        self.summary_writer: Any = summary_writer if is_chief else None
        self._graph_is_in_events = False
        self.session_manager = session_manager or SessionManager(
            self._local_init_op,
            self.ready_op,
            self.ready_for_local_init_op if self._local_init_op is not None else None,
            graph,
            recovery_wait_secs,
            local_init_run_options,
        )
        graph.finalize()

    # Programs use these spellings too.
    _summary_writer = property(lambda self: self.summary_writer)
    _saver = property(lambda self: self.saver)
    _coord = property(lambda self: self.coord)

    def prepare_or_wait_for_session(
        self,
        master: str = "",
        config: Any = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        start_standard_services: bool = True,
    ) -> Any:
        """Return a session that is ready: the chief restores or initialises it, and other workers wait for that."""
        self.coord.clear_stop()
        if self.summary_writer:
            self.summary_writer.reopen()
        if self.is_chief:
            session = self.session_manager.prepare_session(
                master,
                init_op=self.init_op,
                saver=self.saver,
                checkpoint_dir=self._logdir,
                wait_for_checkpoint=wait_for_checkpoint,
                max_wait_secs=max_wait_secs,
                config=config,
                init_feed_dict=self.init_feed_dict,
                init_fn=self._init_fn,
            )
            writer = None if self._graph_is_in_events else self.summary_writer
            if self._logdir or writer:
                record_graph(self._graph, self.saver, self._logdir, writer)
            self._graph_is_in_events = True
        else:
            session = self.session_manager.wait_for_session(master, config=config, max_wait_secs=max_wait_secs)
        if start_standard_services:
            if self.is_chief:
                _log.info("Starting standard services.")
                self.start_standard_services(session)
            _log.info("Starting queue runners.")
            self.start_queue_runners(session)
        return session

    def _step(self, sess: Any) -> int | None:
        return None if self.global_step is None else int(sess.run(self.global_step))

    def _save_summaries(self, sess: Any) -> None:
        wanted = [self.summary_op] if self.global_step is None else [self.summary_op, self.global_step]
        values, step = [*sess.run(wanted), None][:2]
        _log.info("Recording summary at step %s.", step)
        self.summary_writer.add_summary(values, step)

    def _count_steps(self, sess: Any, timer: SecondOrStepTimer) -> None:
        step, tag = self._step(sess), f"{self.global_step.op.name}/sec"
        seconds, steps = timer.update_last_triggered_step(step)
        rate = steps / seconds if seconds else 0
        self.summary_writer.add_summary(scalar_summary({tag: rate}), step)
        _log.info("%s: %g", tag, rate)

    def _save_checkpoint(self, sess: Any) -> None:
        _log.info("Saving checkpoint to path %s", self.save_path)
        step = self._step(sess)
        self.saver.save(sess, self.save_path, global_step=step)
        if self.summary_writer and step is not None:
            record_checkpoint(self.summary_writer, self.save_path, step)

    def start_standard_services(self, sess: Any) -> list[LooperThread] | None:
        """Start and return the threads that write summaries, the step rate and checkpoints."""
        if not self.is_chief:
            raise RuntimeError("Only the chief starts the standard services, since only it writes files.")
        if not self._logdir:
            _log.warning("The standard services need a logdir, and are not started.")
            return None
        threads = []
        if self.summary_writer and self.global_step is not None:
            record_start(self.summary_writer, self._step(sess))
        if self.summary_writer and (seconds := self.save_summaries_secs):
            if self.summary_op is not None:
                threads.append(self._service(seconds, self._save_summaries, sess))
            if self.global_step is not None:
                threads.append(self._service(seconds, self._count_steps, sess, SecondOrStepTimer(seconds)))
        if self.saver and self.save_model_secs:
            threads.append(self._service(self.save_model_secs, self._save_checkpoint, sess))
        return threads

    def _service(self, seconds: float, act: Callable[..., None], *args: Any) -> LooperThread:
        def in_graph() -> None:
            with self._graph.as_default():
                act(*args)

        return self.loop(seconds, in_graph)

    def start_queue_runners(self, sess: Any, queue_runners: Any = None) -> list[Any]:
        """Start and return the threads of these queue runners, by default the graph's."""
        if queue_runners is None:
            queue_runners = self._graph.get_collection(GraphKeys.QUEUE_RUNNERS)
        return [
            thread
            for runner in queue_runners
            for thread in runner.create_threads(sess, coord=self.coord, daemon=True, start=True)
        ]

    def loop(
        self, timer_interval_secs: float | None, target: Callable[..., Any], args: Any = None, kwargs: Any = None
    ) -> LooperThread:
        """Start and return a thread that calls `target` at an interval until the supervisor stops."""
        return LooperThread.loop(self.coord, timer_interval_secs, target, args, kwargs)

    def stop(self, threads: Any = None, close_summary_writer: bool = True, ignore_live_threads: bool = False) -> None:
        """Stop the threads and wait for them, raising the error that one of them met."""
        self.coord.request_stop()
        try:
            self.coord.join(threads, self._stop_grace_secs, ignore_live_threads)
        finally:
            if close_summary_writer and self.summary_writer:
                self.summary_writer.reopen()
                self.summary_writer.add_session_log(messages.SessionLog(status=messages.SessionLog.STOP))
                self.summary_writer.close()
                self._graph_is_in_events = False

    def request_stop(self, ex: Any = None) -> None:
        """Ask the threads to stop, because of the exception `ex` if one is given."""
        self.coord.request_stop(ex)

    def should_stop(self) -> bool:
        """Tell whether a stop was requested."""
        return self.coord.should_stop()

    def stop_on_exception(self) -> contextlib.AbstractContextManager[None]:
        """Turn an exception in a block into a request to stop."""
        return self.coord.stop_on_exception()

    def wait_for_stop(self) -> None:
        """Wait until a stop is requested."""
        self.coord.wait_for_stop()

    def summary_computed(self, sess: Any, summary: Any, global_step: Any = None) -> None:
        """Write a summary, by default at the present global step."""
        if not self.summary_writer:
            raise RuntimeError("This Supervisor has no summary writer: give it a logdir.")
        self.summary_writer.add_summary(summary, self._step(sess) if global_step is None else global_step)

    @contextlib.contextmanager
    def managed_session(
        self,
        master: str = "",
        config: Any = None,
        start_standard_services: bool = True,
        close_summary_writer: bool = True,
    ) -> Iterator[Any]:
        """Give a block a ready session, and stop the threads after it. The end of the input leaves the block."""
        session = self.prepare_or_wait_for_session(master, config, start_standard_services=start_standard_services)
        with contextlib.closing(session):
            try:
                yield session
            except Exception as error:
                if self.coord.should_stop() and not isinstance(error, errors.OpError):
                    raise  # The coordinator keeps only the first cause, and this is no consequence of it.
                self.request_stop(error)
            finally:
                self.stop(close_summary_writer=close_summary_writer)

    PrepareSession = prepare_or_wait_for_session
    StartQueueRunners = start_queue_runners
    StartStandardServices = start_standard_services
    Loop = loop
    Stop = stop
    RequestStop = request_stop
    ShouldStop = should_stop
    StopOnException = stop_on_exception
    WaitForStop = wait_for_stop
    SummaryComputed = summary_computed


def basic_train_loop(
    supervisor: Supervisor, train_step_fn: Callable[..., Any], args: Any = None, kwargs: Any = None, master: str = ""
) -> None:
    """Call `train_step_fn(session, *args, **kwargs)` until the supervisor stops, starting again when aborted."""
    while True:
        with contextlib.suppress(errors.AbortedError):
            with supervisor.managed_session(master) as session:
                while not supervisor.should_stop():
                    train_step_fn(session, *(args or ()), **(kwargs or {}))
            return
