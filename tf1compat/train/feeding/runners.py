"""`tf.train.QueueRunner`: threads that keep a queue filled."""

import contextlib
import functools
import logging
import threading
import weakref
from collections.abc import Callable
from typing import Any

from tf1compat.graph import errors
from tf1compat.graph.defaults import GraphKeys, add_to_collection, get_default_graph, get_default_session
from tf1compat.graph.nodes import Operation
from tf1compat.kernels.io.handles import background_work, exiting
from tf1compat.ops.serialization.node_names import prepend_name_scope, strip_name_scope
from tf1compat.runtime.session import Session
from tf1compat.runtime.vectorized.enqueuing import block_enqueuer


class QueueRunner:
    """A queue with the ops that fill it, each to be run again and again in a thread of its own."""

    def __init__(
        self,
        queue: Any = None,
        enqueue_ops: Any = None,
        close_op: Any = None,
        cancel_op: Any = None,
        queue_closed_exception_types: Any = None,
        queue_runner_def: Any = None,
        import_scope: str | None = None,
    ) -> None:
        ending = queue_closed_exception_types
        if queue_runner_def:
            if queue or enqueue_ops:
                raise ValueError("queue_runner_def and queue are mutually exclusive.")
            saved = queue_runner_def
            queue, close_op, cancel_op, *enqueue_ops = (
                get_default_graph().as_graph_element(prepend_name_scope(name, import_scope))
                for name in (saved.queue_name, saved.close_op_name, saved.cancel_op_name, *saved.enqueue_op_name)
            )
            ending = tuple(map(errors.exception_type_from_error_code, saved.queue_closed_exception_types)) or None
        if not queue or not enqueue_ops:
            raise ValueError("Must provide queue and enqueue_ops.")
        if ending is not None and not (
            isinstance(ending, tuple) and ending and all(issubclass(cls, errors.OpError) for cls in ending)
        ):
            raise TypeError(f"queue_closed_exception_types must be a tuple of tf.errors classes, not {ending}")
        self.queue, self.enqueue_ops = queue, enqueue_ops
        self.close_op = queue.close() if close_op is None else close_op
        self.cancel_op = queue.close(cancel_pending_enqueues=True) if cancel_op is None else cancel_op
        self.queue_closed_exception_types = ending or (errors.OutOfRangeError,)
        self.exceptions_raised: list[Exception] = []
        self._lock = threading.Lock()
        self._running: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()

    @property
    def name(self) -> str:
        return self.queue.name

    def _steps(self, sess: Any) -> list[Callable[[], Any]]:
        """Return for each enqueue op what its thread calls in every round."""
        nodes = set(filter(_is_node, self.enqueue_ops)) if isinstance(sess, Session) else set()
        in_blocks = {op: block_enqueuer(op, sess._state) for op in nodes}
        return [(_is_node(op) and in_blocks.get(op)) or functools.partial(sess.run, op) for op in self.enqueue_ops]

    def _fill(self, sess: Any, step: Callable[[], Any], coord: Any) -> None:
        failure, exhausted = None, False
        try:
            with background_work():
                while not (exiting.is_set() or (coord and coord.should_stop())):
                    step()
        except self.queue_closed_exception_types:
            exhausted = True
        except Exception as error:
            failure = error
        with self._lock:
            self._running[sess] -= 1
            last = not self._running[sess]
        if getattr(sess, "_closed", False):
            return
        if exhausted and last:
            _run_unless_closed(sess, self.close_op)
        if failure is not None:
            self._report(sess, failure, coord)

    def _report(self, sess: Any, failure: Exception, coord: Any) -> None:
        if coord:
            if not (coord.should_stop() and isinstance(failure, errors.CancelledError)):
                # Programs expect this class from `run`, and the cause itself from `join`.
                message = f"Queue '{self.name}' is closed and has insufficient elements, because of: {failure}"
                self._record_cause(sess, errors.OutOfRangeError(None, None, message))
                coord.request_stop(failure)
            return
        self.exceptions_raised.append(failure)
        if isinstance(failure, errors.CancelledError):
            return
        logging.getLogger("tensorflow").error("Exception in the QueueRunner of '%s': %s", self.name, failure)
        # With no coordinator to cancel the queue, TF leaves its consumers waiting for ever.
        self._record_cause(sess, failure)
        _run_unless_closed(sess, self.cancel_op)

    def _record_cause(self, sess: Any, failure: BaseException) -> None:
        if isinstance(sess, Session) and _is_node(self.cancel_op) and self.cancel_op.type.startswith("QueueClose"):
            queue = _run_unless_closed(sess, self.cancel_op.inputs[0])
            if queue is not None:
                queue.failure = failure

    def _cancel_on_stop(self, sess: Any, coord: Any) -> None:
        coord.wait_for_stop()
        _run_unless_closed(sess, self.cancel_op)

    def create_threads(
        self, sess: Any, coord: Any = None, daemon: bool = False, start: bool = False
    ) -> list[threading.Thread]:
        """Return a thread per enqueue op, and with `coord` one that cancels the queue when it stops."""
        steps = self._steps(sess)
        with self._lock:
            if self._running.get(sess):
                return []
            self._running[sess], self.exceptions_raised = len(steps), []
        jobs: list[tuple[Any, Any]] = [(self._fill, (sess, step, coord)) for step in steps]
        jobs += [(self._cancel_on_stop, (sess, coord))] if coord else []
        threads = [
            threading.Thread(target=target, args=args, name=f"QueueRunnerThread-{self.name}-{index}", daemon=daemon)
            for index, (target, args) in enumerate(jobs)
        ]
        for thread in threads:
            if coord:
                coord.register_thread(thread)
            if start:
                thread.start()
        return threads

    def to_proto(self, export_scope: str | None = None) -> Any:
        """Return a QueueRunnerDef, or None if the queue lies outside `export_scope`."""
        from tf1compat.formats import messages

        if export_scope is not None and not self.name.startswith(export_scope):
            return None
        return messages.QueueRunnerDef(
            queue_name=strip_name_scope(self.name, export_scope),
            enqueue_op_name=[strip_name_scope(op.name, export_scope) for op in self.enqueue_ops],
            close_op_name=strip_name_scope(self.close_op.name, export_scope),
            cancel_op_name=strip_name_scope(self.cancel_op.name, export_scope),
            queue_closed_exception_types=map(errors.error_code_from_exception_type, self.queue_closed_exception_types),
        )

    @staticmethod
    def from_proto(queue_runner_def: Any, import_scope: str | None = None) -> QueueRunner:
        """Undo `to_proto`, in the default graph."""
        return QueueRunner(queue_runner_def=queue_runner_def, import_scope=import_scope)


def _is_node(op: Any) -> bool:
    return isinstance(op, Operation)


def _run_unless_closed(sess: Any, fetch: Any) -> Any:
    with contextlib.suppress(errors.CancelledError, RuntimeError):
        return sess.run(fetch)


class FeedingQueueRunner(QueueRunner):
    """A QueueRunner that gets a feed_dict for each enqueue from the matching one of `feed_fns`."""

    def __init__(
        self,
        queue: Any = None,
        enqueue_ops: Any = None,
        close_op: Any = None,
        cancel_op: Any = None,
        feed_fns: Any = None,
        queue_closed_exception_types: Any = None,
    ) -> None:
        ending = queue_closed_exception_types or (errors.OutOfRangeError, errors.CancelledError)
        super().__init__(queue, enqueue_ops, close_op, cancel_op, ending)
        self._feed_fns = [None] * len(enqueue_ops) if feed_fns is None else feed_fns
        if len(self._feed_fns) != len(enqueue_ops):
            raise ValueError("feed_fns must be as many as enqueue_ops.")

    def _steps(self, sess: Any) -> list[Callable[[], Any]]:
        def step(op: Any, feed_fn: Any) -> None:
            sess.run(op, feed_fn and feed_fn())

        return [functools.partial(step, op, feed_fn) for op, feed_fn in zip(self.enqueue_ops, self._feed_fns)]

    def to_proto(self, export_scope: str | None = None) -> Any:
        """Refuse: Python functions cannot be saved."""
        raise NotImplementedError("A FeedingQueueRunner cannot be serialised.")


def add_queue_runner(qr: QueueRunner, collection: str = GraphKeys.QUEUE_RUNNERS) -> None:
    """List a runner for `start_queue_runners`."""
    add_to_collection(collection, qr)


def start_queue_runners(
    sess: Any = None,
    coord: Any = None,
    daemon: bool = True,
    start: bool = True,
    collection: str = GraphKeys.QUEUE_RUNNERS,
) -> list[threading.Thread]:
    """Start the threads of every runner in the session's graph, and return them."""
    sess = get_default_session() if sess is None else sess
    if sess is None:
        raise ValueError("Cannot start queue runners: there is no default session. Pass `sess`.")
    if not isinstance(sess, Session):
        if type(sess).__name__.endswith("MonitoredSession"):
            return []  # It has started them itself.
        raise TypeError(f"sess must be a tf.Session, not {type(sess)}")
    with sess.graph.as_default():
        runners = sess.graph.get_collection(collection)
        return [thread for runner in runners for thread in runner.create_threads(sess, coord, daemon, start)]
