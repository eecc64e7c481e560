"""`tf.train.replica_device_setter`."""

import itertools
from collections.abc import Callable
from typing import Any

from tf1compat.graph.devices import DeviceSpec
from tf1compat.graph.nodes import Operation
from tf1compat.train.cluster.specs import ClusterSpec

STANDARD_PS_OPS = (
    "Variable",
    "VariableV2",
    "VarHandleOp",
    "AutoReloadVariable",
    *(
        f"Mutable{kind}{version}"
        for kind in ("HashTable", "HashTableOfTensors", "DenseHashTable")
        for version in ("", "V2")
    ),
)


class _RoundRobinStrategy:
    """Chooses each task in turn. Programs use it under this name."""

    def __init__(self, num_tasks: int) -> None:
        self._turns = itertools.cycle(range(num_tasks))

    def __call__(self, op: Operation) -> int:
        return next(self._turns)


class GreedyLoadBalancingStrategy:
    """Chooses the task with the least load so far, by `load_fn`'s measure of each node."""

    def __init__(self, num_tasks: int, load_fn: Callable[[Operation], float]) -> None:
        self._loads, self._load_fn = [0.0] * num_tasks, load_fn

    def __call__(self, op: Operation) -> int:
        task = self._loads.index(min(self._loads))
        self._loads[task] += self._load_fn(op)
        return task


def byte_size_load_fn(op: Operation) -> int:
    """Return the size in bytes of a variable, or of another node's only output."""
    if len(op.outputs) != 1:
        raise ValueError(f"'{op.name}' must have one output, but has {len(op.outputs)}.")
    shape = op.attrs.get("shape", op.outputs[0].shape)
    shape.assert_is_fully_defined()
    return shape.num_elements() * op.attrs.get("dtype", op.outputs[0].dtype).size


def replica_device_setter(
    ps_tasks: int = 0,
    ps_device: str = "/job:ps",
    worker_device: str = "/job:worker",
    merge_devices: bool = True,
    cluster: Any = None,
    ps_ops: Any = None,
    ps_strategy: Callable[[Operation], int] | None = None,
) -> Callable[[Operation], str] | None:
    """Return a device function that deals variables out to the ps tasks, and gives other nodes to the worker."""
    ps = DeviceSpec.from_string(ps_device or "")
    if cluster is not None:
        ps_tasks = len(ClusterSpec(cluster).as_dict().get(ps.job or "", ()))
    if not ps_tasks:
        return None
    if not (ps_strategy is None or callable(ps_strategy)):
        raise TypeError(f"ps_strategy must be callable, but is {ps_strategy!r}.")
    strategy = ps_strategy or _RoundRobinStrategy(ps_tasks)

    def choose(op: Operation) -> str:
        if op.device and not merge_devices:
            return op.device
        asked = DeviceSpec.from_string(op.device)
        if not (ps_device and op.type in (STANDARD_PS_OPS if ps_ops is None else ps_ops)):
            return DeviceSpec.from_string(worker_device or "").make_merged_spec(asked).to_string()
        home = ps
        if ps.job and asked.job in (None, ps.job):
            home = ps.replace(task=strategy(op))
        return home.make_merged_spec(asked).to_string()

    return choose
