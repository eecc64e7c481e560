"""Sessions that start the model and its queue runners, and call hooks around every run."""

import contextlib
import inspect
from collections.abc import Callable
from typing import Any

from tf1compat.graph import errors
from tf1compat.graph.defaults import GraphKeys, get_collection, get_default_graph
from tf1compat.train.feeding.coordination import Coordinator
from tf1compat.train.feeding.runners import start_queue_runners
from tf1compat.train.loops.periodic_hooks import CheckpointSaverHook, StepCounterHook, SummarySaverHook
from tf1compat.train.loops.scaffolding import ChiefSessionCreator, Scaffold, WorkerSessionCreator
from tf1compat.train.loops.session_wrappers import CoordinatedSession, HookedSession, RecoverableSession

USE_DEFAULT: Any = object()


def interval(seconds: Any, steps: Any, default: tuple[Any, Any]) -> tuple[Any, Any]:
    """Return seconds and steps: `default` if both are USE_DEFAULT, and otherwise None for the one that is."""
    if seconds is USE_DEFAULT and steps is USE_DEFAULT:
        return default
    return None if seconds is USE_DEFAULT else seconds, None if steps is USE_DEFAULT else steps


class _Starter:
    """Makes a session, starts its threads and shows it to the hooks."""

    def __init__(self, creator: Any, hooks: list[Any], stop_grace_period_secs: float) -> None:
        self._session_creator, self._hooks, self._stop_grace_period_secs = creator, hooks, stop_grace_period_secs
        self.tf_sess: Any = None

    def create_session(self) -> CoordinatedSession:
        self.tf_sess = self._session_creator.create_session()
        self.coord = Coordinator(clean_stop_exception_types=[])
        session = CoordinatedSession(HookedSession(self.tf_sess, self._hooks), self.coord, self._stop_grace_period_secs)
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(session.close)
            if get_collection(GraphKeys.QUEUE_RUNNERS):
                start_queue_runners(self.tf_sess, self.coord)
            for hook in self._hooks:
                hook.after_create_session(self.tf_sess, self.coord)
            on_failure.pop_all()
        return session


class _MonitoredSession:
    class StepContext:
        """What a function given to `run_step_fn` may do: run with hooks, or without them on `session`."""

        def __init__(self, session: Any, run_with_hooks_fn: Callable[..., Any]) -> None:
            self.session, self.run_with_hooks = session, run_with_hooks_fn

        def request_stop(self) -> None:
            """Leave the `with` block of the monitored session."""
            raise StopIteration("The step function asked to stop.")

    def __init__(self, creator: Any, hooks: Any, recovers: bool, stop_grace_period_secs: float) -> None:
        self._graph = get_default_graph()
        self._graph_was_finalized = self._graph.finalized
        self._hooks = list(hooks or ())
        for hook in self._hooks:
            hook.begin()
        self._coordinated_creator = _Starter(creator or ChiefSessionCreator(), self._hooks, stop_grace_period_secs)
        create = self._coordinated_creator.create_session
        self._sess: Any = RecoverableSession(create) if recovers else create()

    @property
    def graph(self) -> Any:
        """The graph, or None once the session is closed."""
        return self._tf_sess() and self._tf_sess().graph

    def _tf_sess(self) -> Any:
        return self._coordinated_creator.tf_sess

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """Compute `fetches` as `Session.run` does, with what the hooks ask for."""
        if self._sess is None:
            raise RuntimeError("Attempted to use a closed Session.")
        return self._sess.run(fetches, feed_dict, options, run_metadata)

    def run_step_fn(self, step_fn: Callable[[Any], Any]) -> Any:
        """Return `step_fn(step_context)`. After a recovery the whole function runs again."""
        if list(inspect.signature(step_fn).parameters) != ["step_context"]:
            raise ValueError("step_fn must take one argument, named step_context.")

        def step(session: Any) -> Any:
            return step_fn(self.StepContext(self._tf_sess(), session.run))

        return self._sess.retrying(step) if isinstance(self._sess, RecoverableSession) else step(self._sess)

    def should_stop(self) -> bool:
        """Tell whether a hook or a thread has asked to stop, or the session is closed."""
        return self._sess is None or self._sess.should_stop()

    def close(self) -> None:
        """Let the hooks finish, stop the threads and close the session."""
        self._close(self._hooks)

    def _close(self, finishing: list[Any]) -> None:
        if self._sess is None:
            raise RuntimeError("Session is already closed.")
        try:
            with contextlib.closing(self._sess):
                for hook in finishing:
                    hook.end(self._tf_sess())
        finally:
            self._sess = self._coordinated_creator.tf_sess = None
            if not self._graph_was_finalized:
                self._graph._unsafe_unfinalize()

    def __enter__(self) -> Any:
        return self

    def __exit__(self, kind: Any, *_: Any) -> bool:
        clean = kind in (None, errors.OutOfRangeError, StopIteration)
        self._close(self._hooks if clean else [])
        return clean


class MonitoredSession(_MonitoredSession):
    """A session with hooks, which starts again when a task is preempted. The end of the input leaves its block."""

    def __init__(self, session_creator: Any = None, hooks: Any = None, stop_grace_period_secs: float = 120) -> None:
        super().__init__(session_creator, hooks, True, stop_grace_period_secs)


class SingularMonitoredSession(_MonitoredSession):
    """A chief's MonitoredSession that never starts again, and so can hand out its plain session."""

    def __init__(
        self,
        hooks: Any = None,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: Any = None,
        checkpoint_dir: Any = None,
        stop_grace_period_secs: float = 120,
        checkpoint_filename_with_path: Any = None,
    ) -> None:
        creator = ChiefSessionCreator(scaffold, master, config, checkpoint_dir, checkpoint_filename_with_path)
        super().__init__(creator, hooks, False, stop_grace_period_secs)

    def raw_session(self) -> Any:
        """Return the Session, whose runs call no hooks."""
        return self._tf_sess()


def _positive(*numbers: Any) -> bool:
    return any(number and number > 0 for number in numbers)


def MonitoredTrainingSession(
    master: str = "",
    is_chief: bool = True,
    checkpoint_dir: Any = None,
    scaffold: Scaffold | None = None,
    hooks: Any = None,
    chief_only_hooks: Any = None,
    save_checkpoint_secs: Any = USE_DEFAULT,
    save_summaries_steps: Any = USE_DEFAULT,
    save_summaries_secs: Any = USE_DEFAULT,
    config: Any = None,
    stop_grace_period_secs: float = 120,
    log_step_count_steps: int | None = 100,
    max_wait_secs: float = 7200,
    save_checkpoint_steps: Any = USE_DEFAULT,
    summary_dir: Any = None,
) -> MonitoredSession:
    """Return a MonitoredSession that, on the chief, resumes from and writes checkpoints, and writes summaries."""
    scaffold = scaffold or Scaffold()
    if not is_chief:
        waiting = WorkerSessionCreator(scaffold, master, config, max_wait_secs)
        return MonitoredSession(waiting, hooks, stop_grace_period_secs)
    every = list(chief_only_hooks or ())
    if summary_dir := summary_dir or checkpoint_dir:
        if _positive(log_step_count_steps):
            every.append(StepCounterHook(log_step_count_steps, output_dir=summary_dir))
        seconds, steps = interval(save_summaries_secs, save_summaries_steps, (None, 100))
        if _positive(seconds, steps):
            every.append(SummarySaverHook(steps, seconds, summary_dir, scaffold=scaffold))
    seconds, steps = interval(save_checkpoint_secs, save_checkpoint_steps, (600, None))
    if checkpoint_dir and _positive(seconds, steps):
        every.append(CheckpointSaverHook(checkpoint_dir, seconds, steps, scaffold=scaffold))
    creator = ChiefSessionCreator(scaffold, master, config, checkpoint_dir)
    return MonitoredSession(creator, [*every, *(hooks or ())], stop_grace_period_secs)
