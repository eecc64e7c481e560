"""Counts what each plan does, for `tf1compat --report` and for the notices about slow compiles."""

import collections
import contextlib
import itertools
import sys
import threading
import time
import weakref
from collections.abc import Iterator

from tf1compat.graph.graphs import Graph
from tf1compat.runtime import policy

watched: list[Statistics] | None = None  # every plan's statistics, once a report has been requested
_printed_notices: set[str] = set()
_graph_ids: weakref.WeakKeyDictionary[Graph, int] = weakref.WeakKeyDictionary()
_unused_graph_ids = itertools.count(1)


def _is_interactive() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def _print_notice_once(text: str) -> None:
    if text not in _printed_notices and _is_interactive():
        _printed_notices.add(text)
        print(f"tf1compat: {text}", file=sys.stderr)


class Statistics:
    """The counters of one plan."""

    def __init__(self, label: str, graph: Graph | None = None) -> None:
        self.label = label
        self.graph_id = _graph_ids.setdefault(graph, next(_unused_graph_ids)) if graph else 0
        self.runs = 0
        self.seconds = 0.0  # in total, measured only for a report
        self.compile_seconds = 0.0
        self.compiles: collections.Counter[str] = collections.Counter()  # by cause
        self.host_ops: set[str] = set()
        self.uncompiled: set[str] = set()  # why some instructions stayed on NumPy
        if watched is not None:
            watched.append(self)

    @contextlib.contextmanager
    def time_compile(self) -> Iterator[None]:
        start_time = time.perf_counter()
        notice = "compiling a large graph; later steps will be fast."
        timer = threading.Timer(policy.THRESHOLDS.long_compile_seconds, _print_notice_once, [notice])
        timer.daemon = True
        if _is_interactive():
            timer.start()
        try:
            yield
        finally:
            timer.cancel()
            self.compile_seconds += time.perf_counter() - start_time

    def count_compile(self, cause: str) -> None:
        self.compiles[cause] += 1
        if policy.is_compiled_frequently(self.compiles.total()):
            _print_notice_once("a step keeps being compiled for new shapes; `tf1compat --report` shows which.")
