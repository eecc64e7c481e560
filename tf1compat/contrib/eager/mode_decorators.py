"""Decorators that run a method of a `tf.test.TestCase` in graph mode and then eagerly."""

import contextlib
import functools
import unittest
from collections.abc import Callable
from typing import Any

from tf1compat.eager import context
from tf1compat.graph.graphs import Graph


def run_in_graph_and_eager_modes(
    func: Callable[..., None] | None = None,
    config: Any = None,
    use_gpu: bool = True,
    reset_test: bool = True,
    assert_no_eager_garbage: bool = False,
) -> Callable[..., Any]:
    """Run a test method in a session and then eagerly; with `reset_test`, tear down and set up in between."""
    if assert_no_eager_garbage:
        raise NotImplementedError("tf1compat does not support assert_no_eager_garbage=True.")
    if func is None:
        return functools.partial(run_in_graph_and_eager_modes, config=config, use_gpu=use_gpu, reset_test=reset_test)
    if isinstance(func, type):
        raise ValueError("func must be a test method: use run_all_in_graph_and_eager_modes for a class.")

    @functools.wraps(func)
    def run_twice(self: Any, *args: Any, **kwargs: Any) -> None:
        with contextlib.suppress(unittest.SkipTest), context.graph_mode(), self.test_session(None, config, use_gpu):
            func(self, *args, **kwargs)
        if reset_test:
            self.tearDown()
        with Graph().as_default(), context.eager_mode():
            if reset_test:
                self.setUp()
            with contextlib.nullcontext() if use_gpu else context.device("/device:CPU:0"):
                func(self, *args, **kwargs)

    return run_twice


def decorate_test_methods[T: type](decorator: Callable[..., Any], cls: T, excluded_prefixes: tuple[str, ...] = ()) -> T:
    """Apply `decorator` to each test method of `cls`, inherited ones included."""
    for name in unittest.defaultTestLoader.getTestCaseNames(cls):
        if name != "test_session" and not name.startswith(excluded_prefixes):
            setattr(cls, name, decorator(getattr(cls, name)))
    return cls


def run_all_in_graph_and_eager_modes[T: type](cls: T) -> T:
    """Apply `run_in_graph_and_eager_modes` to each test method of `cls` whose name does not opt out."""
    return decorate_test_methods(run_in_graph_and_eager_modes, cls, ("testSkipEager", "test_skip_eager"))
