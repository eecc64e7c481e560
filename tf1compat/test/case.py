"""`tf.test.TestCase`: a fresh seeded graph for each test, sessions, threads and captured output."""

import contextlib
import difflib
import os
import random
import re
import tempfile
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import tf1compat
from tf1compat.graph.composites import Composite
from tf1compat.graph.defaults import defaults
from tf1compat.test.assertions import Assertions
from tf1compat.test.environment import get_temp_dir, gpu_device_name

tf: Any = tf1compat
_SEED = 87654321


def assert_equal_graph_def(
    actual: Any, expected: Any, checkpoint_v2: bool = False, hash_table_shared_name: bool = False
) -> None:
    """Check that two GraphDefs have the same nodes, in any order. The options overlook random names."""
    patterns = [r"_temp_[0-9a-f]{32}"] * checkpoint_v2 + [r"hash_table_[0-9a-f-]{36}"] * hash_table_shared_name

    def lines(graph_def: Any) -> list[str]:
        if not isinstance(graph_def, tf.GraphDef):
            raise TypeError(f"expected a GraphDef, not {type(graph_def).__name__}")
        text = "".join(f"{node}\n" for node in sorted(graph_def.node, key=lambda node: node.name))
        return re.sub("|".join(patterns), "", text).splitlines()

    if difference := list(difflib.unified_diff(lines(expected), lines(actual), "expected", "actual", lineterm="")):
        raise AssertionError("\n".join(difference))


def _evaluate_eagerly(value: Any) -> Any:
    if isinstance(value, Composite):
        return value.fetched([_evaluate_eagerly(part) for part in value.components()])
    if callable(value):
        return tf.nest.map_structure(_evaluate_eagerly, value())
    return None if value is None or isinstance(value, tf.Operation) else value.numpy() if tf.is_tensor(value) else value


class _CheckedThread(threading.Thread):
    """A thread whose error fails the test that joins it."""

    error: Exception | None = None
    joined = False

    def run(self) -> None:
        try:
            super().run()
        except Exception as error:
            self.error = error

    def join(self, timeout: float | None = None) -> None:
        super().join(timeout)
        self.joined = True
        if self.error:
            raise AssertionError(f"A checked thread raised {self.error!r}") from self.error


class _Captured:
    """What has been written to a captured stream."""

    def __init__(self, path: str, stream: Any) -> None:
        self.capture_location, self._stream = path, stream

    def contents(self) -> str:
        """Return the text so far."""
        self._stream.flush()
        with open(self.capture_location, encoding="utf-8") as file:
            return file.read()


class TestCase(Assertions):
    """The base class of tests that build graphs."""

    _cached: tuple[Any, tuple[Any, ...]] | None = None
    _temp_directory: str | None = None

    def setUp(self) -> None:
        """Start from an empty default graph, and seed it, `random` and NumPy."""
        super().setUp()
        self._close_cached_session()
        random.seed(_SEED)
        np.random.seed(_SEED)
        self._temp_directory = None
        if not defaults.graphs:  # The eager run of a two-mode test is inside a graph of its own.
            tf.reset_default_graph()
        tf.set_random_seed(_SEED)

    def _close_cached_session(self) -> None:
        if self._cached:
            self._cached[0].close()
            self._cached = None

    def get_temp_dir(self) -> str:
        """Return a folder of this test's own."""
        self._temp_directory = self._temp_directory or tempfile.mkdtemp(dir=get_temp_dir())
        return self._temp_directory

    @contextlib.contextmanager
    def _as_default(self, session: Any, use_gpu: bool, force_gpu: bool) -> Iterator[Any]:
        if force_gpu:
            placement = session.graph.device(gpu_device_name() or "/device:GPU:0")
        else:
            placement = contextlib.nullcontext() if use_gpu else session.graph.device("/device:CPU:0")
        with session.graph.as_default(), session.as_default(), placement:
            yield session

    def _new_session(self, graph: Any, config: Any, force_gpu: bool) -> Any:
        return tf.Session(graph=graph, config=config or tf.ConfigProto(allow_soft_placement=not force_gpu))

    @contextlib.contextmanager
    def session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> Iterator[Any]:
        """Make a new session the default for a block, and close it afterwards."""
        with (
            self._new_session(graph, config, force_gpu) as session,
            self._as_default(session, use_gpu, force_gpu),
        ):
            yield session

    def cached_session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> Any:
        """Make this test's one lasting session the default for a block."""
        if self._cached and self._cached[1] != (graph, config, force_gpu):
            raise ValueError("the cached session has another graph, config or force_gpu: use self.session()")
        return self._as_default(self._lasting_session(graph, config, force_gpu), use_gpu, force_gpu)

    def _lasting_session(self, graph: Any, config: Any, force_gpu: bool) -> Any:
        if self._cached is None:
            self._cached = self._new_session(graph, config, force_gpu), (graph, config, force_gpu)
            self.addCleanup(self._close_cached_session)
        return self._cached[0]

    def test_session(
        self, graph: Any = None, config: Any = None, use_gpu: bool = False, force_gpu: bool = False
    ) -> Any:
        """Act as `session` if given a graph, and else as `cached_session`."""
        if self._testMethodName == "test_session":
            self.skipTest("a helper, though its name looks like a test's")
        if graph is not None:
            return self.session(graph, config, use_gpu, force_gpu)
        return self._as_default(self._lasting_session(None, config, force_gpu), use_gpu, force_gpu)

    def evaluate(self, tensors: Any) -> Any:
        """Return the values of a structure of tensors, from the default session or else the cached one."""
        if tf.executing_eagerly():
            return tf.nest.map_structure(_evaluate_eagerly, tensors)
        return (tf.get_default_session() or self._lasting_session(None, None, False)).run(tensors)

    def checkedThread(self, target: Callable[..., Any], args: Any = None, kwargs: Any = None) -> threading.Thread:
        """Return a thread that the test must join, and whose error fails it."""
        thread = _CheckedThread(target=target, args=args or (), kwargs=kwargs)
        self.addCleanup(lambda: self.assertTrue(thread.joined, "A checked thread was never joined."))
        return thread

    @contextlib.contextmanager
    def captureWritesToStream(self, stream: Any) -> Iterator[_Captured]:
        """Collect all that a block writes to a stream's file descriptor."""
        stream.flush()
        original = os.dup(stream.fileno())
        descriptor, path = tempfile.mkstemp(dir=self.get_temp_dir())
        os.dup2(descriptor, stream.fileno())
        try:
            yield _Captured(path, stream)
        finally:
            stream.flush()
            os.dup2(original, stream.fileno())
            os.close(original)
            os.close(descriptor)
