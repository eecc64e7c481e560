"""Decorators and helpers for programs' own tests."""

import contextlib
import functools
import unittest
from collections.abc import Callable, Mapping
from typing import Any

from tf1compat import ops
from tf1compat.contrib.eager import mode_decorators
from tf1compat.eager import context
from tf1compat.graph import defaults
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Tensor

type Decorator = Callable[[Any], Any]

run_in_graph_and_eager_modes = mode_decorators.run_in_graph_and_eager_modes
run_all_in_graph_and_eager_modes = mode_decorators.run_all_in_graph_and_eager_modes


def for_all_test_methods(decorator: Callable[..., Decorator], *args: Any, **kwargs: Any) -> Decorator:
    """Return a class decorator that applies `decorator(*args, **kwargs)` to each test method."""
    return functools.partial(mode_decorators.decorate_test_methods, decorator(*args, **kwargs))


def _run_within(make_context: Callable[[], contextlib.AbstractContextManager[Any]], target: Any) -> Any:
    """Decorate a test method or class to run in a context; without a `target`, return the decorator."""
    decorator = functools.partial(_run_within, make_context)
    if target is None:
        return decorator
    if isinstance(target, type):
        return mode_decorators.decorate_test_methods(decorator, target)

    @functools.wraps(target)
    def run_test(*args: Any, **kwargs: Any) -> Any:
        with make_context():
            return target(*args, **kwargs)

    return run_test


def _skip_unless(predicate: Callable[[], bool], reason: str, target: Any) -> Any:
    def check_predicate() -> contextlib.nullcontext[None]:
        if not predicate():
            raise unittest.SkipTest(reason)
        return contextlib.nullcontext()

    return _run_within(check_predicate, target)


def deprecated_graph_mode_only(func: Any = None) -> Any:
    """Run a test in graph mode."""
    return _run_within(lambda: context.graph_mode() if ops.executing_eagerly() else contextlib.nullcontext(), func)


run_deprecated_v1 = deprecated_graph_mode_only


def run_v1_only(reason: str, func: Any = None) -> Any:
    """Skip a test once eager execution is enabled."""
    return _skip_unless(context.in_graph_mode, reason, func)


def run_v2_only(func: Any = None) -> Any:
    """Skip a test unless eager execution is enabled."""
    return _skip_unless(context.in_eager_mode, "requires TF 2 behavior", func)


def run_gpu_only(func: Any = None) -> Any:
    """Skip a test unless there is a GPU."""
    return _skip_unless(lambda: context.num_gpus() > 0, "requires a GPU", func)


run_cuda_only = run_gpu_only


def device(use_gpu: bool) -> contextlib.AbstractContextManager[None]:
    """Place ops on the GPU if `use_gpu` is true and there is one, and otherwise on the CPU."""
    return defaults.device("/device:GPU:0" if use_gpu and context.num_gpus() else "/device:CPU:0")


use_gpu, force_cpu = functools.partial(device, True), functools.partial(device, False)
force_gpu = functools.partial(defaults.device, "/device:GPU:0")


def assert_ops_in_graph(expected_ops: Mapping[str, str], graph: Graph) -> dict[str, Any]:
    """Raise ValueError unless `graph` has nodes of these names and op types, and return their NodeDefs."""
    nodes = {op.name: op for op in graph.get_operations() if op.name in expected_ops}
    if (actual := {name: op.type for name, op in nodes.items()}) != expected_ops:
        raise ValueError(f"Expected the nodes {expected_ops}, got {actual}.")
    return {name: op.node_def for name, op in nodes.items()}


def _move_axis(value: Tensor | list[int], source: int, destination: int) -> Tensor | list[int]:
    order = list(range(len(value.shape if isinstance(value, Tensor) else value)))
    order.insert(destination % len(order), order.pop(source))
    return ops.transpose(value, order) if isinstance(value, Tensor) else [value[axis] for axis in order]


def NHWCToNCHW(input_tensor: Tensor | list[int]) -> Tensor | list[int]:
    """Move the channels of a tensor or a shape from the last axis to axis 1."""
    return _move_axis(input_tensor, -1, 1)


def NCHWToNHWC(input_tensor: Tensor | list[int]) -> Tensor | list[int]:
    """Move the channels of a tensor or a shape from axis 1 to the last axis."""
    return _move_axis(input_tensor, 1, -1)
