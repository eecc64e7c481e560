"""`tf.train.SessionManager`: makes sessions whose variables are restored, initialised or waited for."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.graph.defaults import get_default_graph
from tf1compat.runtime.session import Session
from tf1compat.train.saving.checkpoint_state import get_checkpoint_state

_log = logging.getLogger("tensorflow")
_FIRST_PAUSE = 0.05


def attempts(longest_pause: float, limit: float = math.inf) -> Iterator[None]:
    """Yield at once, and then after pauses that double up to `longest_pause`, for `limit` seconds."""
    deadline, pause = time.monotonic() + limit, _FIRST_PAUSE
    yield
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(pause, longest_pause, left))
        pause = min(2 * pause, longest_pause)
        yield


def _not_ready(session: Any, ready_op: Any) -> str | None:
    """Say what the session lacks, by an op that lists variables without a value or fails on one."""
    if ready_op is None:
        return None
    try:
        names = session.run(ready_op)
    except errors.FailedPreconditionError as error:
        if "uninitiali" not in str(error):
            raise
        return str(error)
    if names is None or names.dtype == np.int32 or not names.size:
        return None
    return "Variables not initialized: " + ", ".join(name.decode() for name in names)


class SessionManager:
    """Makes the chief's session from a checkpoint or by initialising, and a worker's by waiting for the chief."""

    def __init__(
        self,
        local_init_op: Any = None,
        ready_op: Any = None,
        ready_for_local_init_op: Any = None,
        graph: Any = None,
        recovery_wait_secs: float = 30,
        local_init_run_options: Any = None,
    ) -> None:
        if ready_for_local_init_op is not None and local_init_op is None:
            raise ValueError("ready_for_local_init_op has no use without a local_init_op.")
        self._local_init_op, self._local_init_run_options = local_init_op, local_init_run_options
        self._ready_op, self._ready_for_local_init_op = ready_op, ready_for_local_init_op
        self._graph = get_default_graph() if graph is None else graph
        self._recovery_wait_secs = recovery_wait_secs

    def _restore(
        self, master: str, config: Any, saver: Any, directory: Any, path: Any, patience: float
    ) -> tuple[Session, bool]:
        """Return a new session, and whether a checkpoint was found for it."""
        if directory and path:
            raise ValueError("Give either checkpoint_dir or checkpoint_filename_with_path, and not both.")
        session = Session(master, graph=self._graph, config=config)
        if saver and path:
            saver.restore(session, path)
            return session, True
        if saver and directory:
            for _ in attempts(self._recovery_wait_secs, patience):
                state = get_checkpoint_state(directory)
                if state and state.model_checkpoint_path:
                    saver.restore(session, state.model_checkpoint_path)
                    saver.recover_last_checkpoints(state.all_model_checkpoint_paths)
                    return session, True
        return session, False

    def _finish(self, session: Session) -> str | None:
        """Initialise what is local to this process, and say what the session still lacks."""
        if self._local_init_op is not None:
            if lack := _not_ready(session, self._ready_for_local_init_op):
                return lack
            _log.info("Running local_init_op.")
            session.run(self._local_init_op, options=self._local_init_run_options)
            _log.info("Done running local_init_op.")
        return _not_ready(session, self._ready_op)

    def prepare_session(
        self,
        master: str,
        init_op: Any = None,
        saver: Any = None,
        checkpoint_dir: Any = None,
        checkpoint_filename_with_path: Any = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        config: Any = None,
        init_feed_dict: Any = None,
        init_fn: Callable[[Any], Any] | None = None,
    ) -> Session:
        """Return a session restored from a checkpoint or, if there is none, set up by `init_op` and `init_fn`."""
        patience = max_wait_secs if wait_for_checkpoint else 0
        session, found = self._restore(master, config, saver, checkpoint_dir, checkpoint_filename_with_path, patience)
        if not found:
            if init_op is None and not init_fn and self._local_init_op is None:
                raise RuntimeError("There is no checkpoint, and no init_op, init_fn or local_init_op to start from.")
            if init_op is not None:
                session.run(init_op, feed_dict=init_feed_dict)
            if init_fn:
                init_fn(session)
        if lack := self._finish(session):
            raise RuntimeError(f"The model is not ready after its init_op and init_fn have run. {lack}")
        return session

    def recover_session(
        self,
        master: str,
        saver: Any = None,
        checkpoint_dir: Any = None,
        checkpoint_filename_with_path: Any = None,
        wait_for_checkpoint: bool = False,
        max_wait_secs: float = 7200,
        config: Any = None,
    ) -> tuple[Session, bool]:
        """Return a session, and whether a checkpoint made it ready."""
        patience = max_wait_secs if wait_for_checkpoint else 0
        session, found = self._restore(master, config, saver, checkpoint_dir, checkpoint_filename_with_path, patience)
        lack = self._finish(session)
        if found:
            source = checkpoint_dir or checkpoint_filename_with_path
            _log.info("Restored model from %s%s", source, f", but it is not ready. {lack}" if lack else "")
        return session, found and not lack

    def wait_for_session(self, master: str, config: Any = None, max_wait_secs: float | None = math.inf) -> Session:
        """Return a session once another process has given the variables their values."""
        reported = None
        for _ in attempts(self._recovery_wait_secs, math.inf if max_wait_secs is None else max_wait_secs):
            session = Session(master, graph=self._graph, config=config)
            lack = self._finish(session)
            if not lack:
                return session
            session.close()
            if lack != reported:
                _log.info("Waiting for model to be ready. %s", reported := lack)
        raise errors.DeadlineExceededError(None, None, f"The model is not ready after {max_wait_secs} s. {reported}")
