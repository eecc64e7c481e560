"""`slim.queues`: a block in which the queue runners run."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from tf1compat import train

_running = threading.Lock()


class NestedQueueRunnerError(Exception):
    """One QueueRunners block was entered inside another."""


@contextlib.contextmanager
def QueueRunners(session: Any) -> Iterator[None]:
    """Run the graph's queue runners for the length of a block."""
    if not _running.acquire(blocking=False):
        raise NestedQueueRunnerError("The queue runners are running already.")
    coord = train.Coordinator()
    try:
        train.start_queue_runners(session, coord)
        yield
    finally:
        _running.release()
        coord.request_stop()
        coord.join(ignore_live_threads=True)
