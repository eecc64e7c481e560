"""The devices of a session, under TF's names, and which of JAX's each one is."""

import dataclasses
import functools
import importlib.util
import os
import sys
from typing import Any

from tf1compat.graph import errors
from tf1compat.graph.devices import DeviceSpec
from tf1compat.graph.nodes import Operation
from tf1compat.kernels.backend import jax
from tf1compat.runtime.ir.instructions import Device
from tf1compat.runtime.process import start_jax

type SessionConfig = Any  # a ConfigProto, whose class is created from its schema at run time

LOCAL_TASK = "/job:localhost/replica:0/task:0"
_CPU_MEMORY = 1 << 28  # what TF reports for a CPU


@dataclasses.dataclass
class _Switches:
    soft_placement: bool = False
    data_parallel: bool = False
    log_placement: bool = False
    intra_op_threads: int = 0
    inter_op_threads: int = 0
    visible_gpus: list[int] | None = None


switches = _Switches()


def enable_soft_placement() -> None:
    """Let every session run ops on the default device if the requested device is unavailable."""
    switches.soft_placement = True


def enable_data_parallel() -> None:
    """Let every session shard each step's batch over its devices."""
    switches.data_parallel = True


def matmul_precision() -> str:
    """Float32 means float32, although JAX's default on a GPU is TF32. Users may ask for that."""
    return "tensorfloat32" if os.environ.get("TF1COMPAT_TF32") == "1" and _has_plugin() else "float32"


@functools.cache
def _has_plugin() -> bool:
    # Looking for GPUs would start JAX, which a small program is better off without.
    return importlib.util.find_spec("jax_plugins") is not None


def _jax_devices(backend: str | None = None) -> list[Any]:
    start_jax()
    return jax.local_devices(backend=backend)


def get_platform(device: Device) -> str:
    """Return "cpu" or "gpu", without starting JAX where it has no accelerator plugin."""
    return (device or _jax_devices()[0]).platform if _has_plugin() else "cpu"


def physical_gpus() -> list[Any]:
    """Return JAX's GPUs."""
    return [device for device in _jax_devices() if device.platform == "gpu"] if _has_plugin() else []


def take_gpu_memory_as_needed() -> None:
    """Keep JAX, unless it has started, from reserving most of each GPU's memory."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def _ask_for_gpu_memory(options: Any) -> None:
    """JAX reads these when it starts, so the first session decides, as in TF."""
    if options.allow_growth:
        take_gpu_memory_as_needed()
    # JAX refuses the variable together with its older spelling.
    if options.per_process_gpu_memory_fraction and "XLA_PYTHON_CLIENT_MEM_FRACTION" not in os.environ:
        os.environ.setdefault("XLA_CLIENT_MEM_FRACTION", str(options.per_process_gpu_memory_fraction))


class Devices:
    """What one ConfigProto makes of this process's devices. `None` stands for JAX's default device."""

    def __init__(self, config: SessionConfig | None = None) -> None:
        self.task = LOCAL_TASK
        self.tasks = [LOCAL_TASK]
        self._counts = dict(config.device_count) if config else {}
        self._soft = switches.soft_placement or bool(config and config.allow_soft_placement)
        self.logs = switches.log_placement or bool(config and config.log_device_placement)
        self.single_threaded = ((config and config.intra_op_parallelism_threads) or switches.intra_op_threads) == 1
        self._visible = config.gpu_options.visible_device_list if config else ""
        if config and _has_plugin():
            _ask_for_gpu_memory(config.gpu_options)
        self._resolved: dict[str, tuple[str, Device]] = {}

    @classmethod
    def of_the_host(cls) -> Devices:
        """Return the first CPU alone, on which input pipelines run whatever their nodes ask for."""
        devices = cls()
        devices._counts, devices._soft = {"CPU": 1, "GPU": 0}, True
        return devices

    def join_cluster(self, members: list[tuple[str, int]], own: tuple[str, int]) -> None:
        """Answer to the names of these jobs and tasks."""
        self.task, *self.tasks = (f"/job:{job}/replica:0/task:{index}" for job, index in (own, *members))

    @functools.cached_property
    def gpus(self) -> list[Any]:
        found = physical_gpus()
        if switches.visible_gpus is not None:
            found = [found[index] for index in switches.visible_gpus]
        if found and self._visible:
            indices = self._visible.split(",")
            if not all(index.strip().isdecimal() and int(index) < len(found) for index in indices):
                message = f"visible_device_list is '{self._visible}', but there are {len(found)} GPUs."
                raise errors.InvalidArgumentError(None, None, message)
            found = [found[int(index)] for index in indices]
        return found[: self._counts.get("GPU")]

    @functools.cached_property
    def cpus(self) -> list[Any]:
        """JAX has one CPU device unless it is told otherwise. `device_count` may name more, which share those."""
        told = "device_count" in os.environ.get("XLA_FLAGS", "") or "JAX_NUM_CPU_DEVICES" in os.environ
        found = _jax_devices(backend="cpu") if told or _has_plugin() or "jax" in sys.modules else [None]
        return [found[index % len(found)] for index in range(max(1, self._counts.get("CPU", len(found))))]

    @functools.cached_property
    def default(self) -> Device:
        return _unless_default((self.gpus or self.cpus)[0]) if _has_plugin() else None

    @property
    def batch_devices(self) -> list[Any]:
        """The devices over which a step's batch is sharded: none, unless that was asked for."""
        found = list(dict.fromkeys(self.gpus or self.cpus)) if switches.data_parallel else []
        return found if len(found) > 1 else []

    def listing(self, task: str | None = None) -> list[Any]:
        """Return a DeviceAttributes for each device."""
        from tf1compat.formats.messages import DeviceAttributes

        message = DeviceAttributes
        return [
            message(
                name=f"{self.task if task is None else task}/device:{kind}:{index}",
                device_type=kind,
                memory_limit=(device.memory_stats() or {}).get("bytes_limit", 0) if kind == "GPU" else _CPU_MEMORY,
                physical_device_desc=f"device: {device.id}, name: {device.device_kind}" if kind == "GPU" else "",
            )
            for kind, devices in (("CPU", self.cpus), ("GPU", self.gpus))
            for index, device in enumerate(devices)
        ]

    def resolve(self, op: Operation) -> tuple[str, Device]:
        """Return the name of the device that a node runs on, and JAX's device."""
        if op.device not in self._resolved:
            self._resolved[op.device] = self._find(op)
        return self._resolved[op.device]

    def _find(self, op: Operation) -> tuple[str, Device]:
        spec = DeviceSpec.from_string(op.device)
        usual = "GPU" if self.gpus else "CPU"
        kind, index = (spec.device_type or usual).upper(), spec.device_index or 0
        # In a cluster this process runs the whole step, on its own devices, whichever task a node names.
        known = map(DeviceSpec.from_string, self.tasks)
        local = any(task.make_merged_spec(spec).replace(device_type=None, device_index=None) == task for task in known)
        # Scripts pin variables to the first CPU for their towers to share; here that would only add copies.
        if local and index == 0 and kind in ("CPU", usual):
            return f"{self.task}/device:{usual}:0", self.default
        devices = self.cpus if kind == "CPU" else self.gpus if kind == "GPU" else []
        if local and index < len(devices):
            return f"{self.task}/device:{kind}:{index}", _unless_default(devices[index])
        if self._soft:
            return f"{self.task}/device:{usual}:0", self.default
        message = (
            f"Cannot assign a device for operation {op.name}: it asks for {op.device}, but the devices are "
            f"{[d.name for task in self.tasks for d in self.listing(task)]}. Set allow_soft_placement in the "
            "session's ConfigProto, or run with `tf1compat --soft-placement`."
        )
        raise errors.InvalidArgumentError(None, op, message)


def _unless_default(device: Device) -> Device:
    return None if device is None or device == _jax_devices()[0] else device


def list_local_devices(session_config: SessionConfig | None = None) -> list[Any]:
    """Return a DeviceAttributes for each device of this process."""
    return Devices(session_config).listing(task="")
