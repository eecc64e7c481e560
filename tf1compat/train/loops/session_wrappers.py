"""The layers between a MonitoredSession and its Session: recovery, then threads, then hooks.

Programs reach the Session as `monitored._sess._sess._sess._sess`, so there are three, as in TF.
"""

import contextlib
import logging
from collections.abc import Callable
from typing import Any

from tf1compat.formats import messages
from tf1compat.graph import errors
from tf1compat.train.loops.hook_protocol import SessionRunArgs, SessionRunContext, SessionRunValues
from tf1compat.train.loops.session_manager import attempts

_log = logging.getLogger("tensorflow")
# What a session raises when a task of its cluster has gone or restarted.
_PREEMPTIONS = (errors.AbortedError, errors.UnavailableError)
_LONGEST_PAUSE = 5


class _Wrapper:
    _sess: Any
    graph = property(lambda self: self._sess.graph)
    sess_str = property(lambda self: self._sess.sess_str)


def _merged_feeds(feeds: Any, more: Any) -> Any:
    if not feeds or not more:
        return feeds or more
    if twice := feeds.keys() & more.keys():
        raise RuntimeError(f"A hook feeds {list(twice)}, which the caller or another hook feeds too.")
    return {**feeds, **more}


def _merge_options(options: Any, more: Any) -> None:
    for field in ("trace_level", "timeout_in_ms", "inter_op_thread_pool", "output_partition_graphs"):
        setattr(options, field, max(getattr(options, field), getattr(more, field)))


class HookedSession(_Wrapper):
    """Makes one run of what the caller and the hooks ask for."""

    def __init__(self, sess: Any, hooks: list[Any]) -> None:
        self._sess, self._hooks, self._should_stop = sess, hooks, False

    def should_stop(self) -> bool:
        return self._should_stop

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        if self._should_stop:
            raise RuntimeError("This session was asked to stop, and runs no more: check should_stop() first.")
        if not self._hooks:
            return self._sess.run(fetches, feed_dict, options, run_metadata)
        context = SessionRunContext(SessionRunArgs(fetches, feed_dict), self._sess)
        options, run_metadata = options or messages.RunOptions(), run_metadata or messages.RunMetadata()
        wanted, places = [fetches], []
        for hook in self._hooks:
            request, place = hook.before_run(context), 0
            if request is not None:
                if request.fetches is not None:
                    place = len(wanted)
                    wanted.append(request.fetches)
                if request.feed_dict:
                    feed_dict = _merged_feeds(feed_dict, request.feed_dict)
                if request.options:
                    _merge_options(options, request.options)
            places.append(place)
        results = self._sess.run(wanted, feed_dict, options, run_metadata)
        for hook, place in zip(self._hooks, places):
            hook.after_run(context, SessionRunValues(results[place] if place else None, options, run_metadata))
        self._should_stop = context.stop_requested
        return results[0]

    def close(self) -> None:
        self._sess.close()


class CoordinatedSession(_Wrapper):
    """Stops when a thread of the coordinator does, and ends the threads when closed."""

    def __init__(self, sess: HookedSession, coord: Any, stop_grace_period_secs: float) -> None:
        self._sess, self._coord, self._stop_grace_period_secs = sess, coord, stop_grace_period_secs

    def should_stop(self) -> bool:
        self._coord.raise_requested_exception()
        return self._coord.should_stop() or self._sess.should_stop()

    def run(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self._sess.run(*args, **kwargs)
        except Exception:
            # A preempted queue runner closes its queue, and that is all that the run has seen.
            try:
                self._coord.raise_requested_exception()
            except Exception as cause:
                if isinstance(cause, _PREEMPTIONS):
                    raise
            raise

    def close(self) -> None:
        self._coord.request_stop()
        with contextlib.closing(self._sess):
            self._coord.join(stop_grace_period_secs=self._stop_grace_period_secs, ignore_live_threads=True)


class RecoverableSession(_Wrapper):
    """Replaces a preempted session with a new one, and tries again."""

    def __init__(self, create: Callable[[], CoordinatedSession]) -> None:
        self._create = create
        self._open()

    def _open(self) -> None:
        for _ in attempts(_LONGEST_PAUSE):
            try:
                self._sess = self._create()
                return
            except _PREEMPTIONS as error:
                _log.info("A session could not be made, and will be tried again: %s", error)

    def _reopen(self, error: Exception) -> None:
        _log.info("A task was preempted, so a new session takes over: %s", error)
        self.close()
        self._open()

    def retrying(self, function: Callable[..., Any], *args: Any) -> Any:
        """Return `function(session, *args)`, with the first session that is not preempted in it."""
        while True:
            try:
                return function(self._sess, *args)
            except _PREEMPTIONS as error:
                self._reopen(error)

    def should_stop(self) -> bool:
        try:
            return self.retrying(CoordinatedSession.should_stop)
        except Exception:
            return True  # A thread has failed, and `close` raises its error.

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        return self.retrying(CoordinatedSession.run, fetches, feed_dict, options, run_metadata)

    def close(self) -> None:
        with contextlib.suppress(*_PREEMPTIONS):
            self._sess.close()
