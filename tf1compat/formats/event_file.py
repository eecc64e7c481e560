"""Event files: the record files that TensorBoard reads."""

import itertools
import os
import socket
import threading
import time
from collections.abc import Iterator
from typing import Any

from google.protobuf.message import DecodeError

from tf1compat.formats import files, messages
from tf1compat.formats.record_file import RecordWriter, read_records


def _claim_name(prefix: str, suffix: str) -> str:
    """Create an empty event file. Writers opened in the same second must not share one."""
    seconds = itertools.count(int(time.time()))
    while True:
        path = f"{files.to_local_path(prefix)}.out.tfevents.{next(seconds):010d}.{socket.gethostname()}{suffix}"
        try:
            open(path, "xb").close()
        except FileExistsError:
            continue
        return path


class EventFile:
    """A new event file. Each event goes to the operating system at once, so a crash loses none."""

    def __init__(self, logdir: str, suffix: str = "", stem: str = "events") -> None:
        files.make_directories(logdir)
        with files.tf_errors(logdir):
            self.path = _claim_name(os.path.join(logdir, stem), suffix)
        self._records = RecordWriter(self.path)
        self._lock = threading.Lock()
        self.write(messages.Event(wall_time=time.time(), file_version="brain.Event:2"))

    @property
    def closed(self) -> bool:
        """Whether `close` has been called."""
        return self._records.closed

    def write(self, event: Any) -> None:
        """Append an Event."""
        with self._lock:
            self._records.write(event.SerializeToString())
            self._records.flush()

    def close(self) -> None:
        """Finish the file."""
        with self._lock:
            self._records.close()


def summary_iterator(path: Any) -> Iterator[Any]:
    """Yield the Events in an event file."""
    for number, record in enumerate(read_records(path)):
        try:
            event = messages.Event.FromString(record)
        except DecodeError:
            raise files.data_loss(path, f"record {number} is no Event") from None
        yield event
