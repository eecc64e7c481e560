"""`tf.summary.FileWriter`: summaries and graphs into a directory that TensorBoard watches."""

import os
import threading
import time
import warnings
from typing import Any

from tf1compat.formats import messages
from tf1compat.formats.event_file import EventFile
from tf1compat.graph.defaults import get_default_graph
from tf1compat.graph.graphs import Graph


def _require(value: Any, message_class: Any) -> bytes:
    if not isinstance(value, message_class):
        raise TypeError(f"Expected a {message_class.__name__}, not {type(value).__name__}")
    return value.SerializeToString()


class FileWriter:
    """Writes a new event file. Events are written as they come, so nothing waits for `flush`."""

    def __init__(
        self,
        logdir: Any,
        graph: Any = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        graph_def: Any = None,
        filename_suffix: str | None = None,
        session: Any = None,
    ) -> None:
        self._logdir, self._suffix = os.fsdecode(logdir), filename_suffix or ""
        self._file = EventFile(self._logdir, self._suffix)
        self._run_tags: set[str] = set()
        self._described_tags: set[str] = set()
        if graph is not None or graph_def is not None:
            from tf1compat.train.saving.meta_graph_export import create_meta_graph_def

            written = self._add_graph(graph, None, graph_def)
            source = graph if isinstance(graph, Graph) else Graph()
            self.add_meta_graph(create_meta_graph_def(graph_def=written, graph=source))

    def _add(self, step: Any, **content: Any) -> None:
        self.add_event(messages.Event(wall_time=time.time(), step=None if step is None else int(step), **content))

    def add_event(self, event: Any) -> None:
        """Write an Event."""
        if self._file.closed:
            warnings.warn("This FileWriter is closed, and drops events until reopen() is called.", stacklevel=2)
        else:
            self._file.write(event)

    def add_summary(self, summary: Any, global_step: Any = None) -> None:
        """Write a Summary, or the bytes that a summary op gave."""
        if isinstance(summary, bytes):
            summary = messages.Summary.FromString(summary)
        elif hasattr(summary, "op"):
            raise TypeError(f"add_summary takes the result of running '{summary.name}', not the tensor itself")
        else:
            summary = messages.Summary.FromString(summary.SerializeToString())
        for value in summary.value:
            # TensorBoard reads a tag's metadata once.
            if value.tag in self._described_tags:
                value.ClearField("metadata")
            self._described_tags.add(value.tag)
        self._add(global_step, summary=summary)

    def add_session_log(self, session_log: Any, global_step: Any = None) -> None:
        """Write a SessionLog."""
        self._add(global_step, session_log=session_log)

    def _add_graph(self, graph: Any, global_step: Any, graph_def: Any) -> Any:
        if graph is not None and graph_def is not None:
            raise ValueError("Pass graph or graph_def, not both")
        graph = graph_def if graph is None else graph
        graph_def = graph.as_graph_def(add_shapes=True) if isinstance(graph, Graph) else graph
        self._add(global_step, graph_def=_require(graph_def, messages.GraphDef))
        return graph_def

    def add_graph(self, graph: Any, global_step: Any = None, graph_def: Any = None) -> None:
        """Write a Graph or GraphDef."""
        self._add_graph(graph, global_step, graph_def)

    def add_meta_graph(self, meta_graph_def: Any, global_step: Any = None) -> None:
        """Write a MetaGraphDef."""
        self._add(global_step, meta_graph_def=_require(meta_graph_def, messages.MetaGraphDef))

    def add_run_metadata(self, run_metadata: Any, tag: str, global_step: Any = None) -> None:
        """Write what a run recorded about itself, under a tag not used before."""
        if tag in self._run_tags:
            raise ValueError(f"Run metadata has been written under the tag '{tag}' already")
        self._run_tags.add(tag)
        self._add(global_step, tagged_run_metadata={"tag": tag, "run_metadata": run_metadata.SerializeToString()})

    def get_logdir(self) -> str:
        """Return the directory."""
        return self._logdir

    def flush(self) -> None:
        """Do nothing: every event is in the file already."""

    def close(self) -> None:
        """Finish the event file."""
        self._file.close()

    def reopen(self) -> None:
        """Start a new event file, if this one is closed."""
        if self._file.closed:
            self._file = EventFile(self._logdir, self._suffix)

    def __enter__(self) -> FileWriter:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class FileWriterCache:
    """Keeps one FileWriter for each directory."""

    _cache: dict[Any, FileWriter] = {}
    _lock = threading.RLock()

    @staticmethod
    def get(logdir: Any) -> FileWriter:
        """Return a directory's writer. A new one starts with the default graph."""
        with FileWriterCache._lock:
            if logdir not in FileWriterCache._cache:
                FileWriterCache._cache[logdir] = FileWriter(logdir, graph=get_default_graph())
            return FileWriterCache._cache[logdir]

    @staticmethod
    def clear() -> None:
        """Close and forget every writer."""
        with FileWriterCache._lock:
            while FileWriterCache._cache:
                FileWriterCache._cache.popitem()[1].close()
