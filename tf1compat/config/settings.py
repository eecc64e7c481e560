"""Process-wide device settings, which hold for the sessions made after them."""

from typing import Any, NamedTuple

from tf1compat.runtime import devices
from tf1compat.runtime.devices import switches


class PhysicalDevice(NamedTuple):
    name: str
    device_type: str


class LogicalDevice(NamedTuple):
    name: str
    device_type: str


_growth: dict[PhysicalDevice, bool] = {}


def _of_type(found: list[Any], device_type: str | None) -> list[Any]:
    return [device for device in found if device_type in (None, device.device_type)]


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """Return the CPU and the GPUs."""
    # Listing starts JAX, and `set_memory_growth`, which needs the list, would come too late.
    devices.take_gpu_memory_as_needed()
    places = [("CPU", 0), *(("GPU", index) for index in range(len(devices.physical_gpus())))]
    return _of_type([PhysicalDevice(f"/physical_device:{kind}:{index}", kind) for kind, index in places], device_type)


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    """Return the devices that a session can use."""
    return _of_type([LogicalDevice(d.name, d.device_type) for d in devices.Devices().listing()], device_type)


def experimental_list_devices() -> list[str]:
    """Return the names of the devices that a session can use."""
    return [device.name for device in list_logical_devices()]


def get_visible_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """Return the physical devices that `set_visible_devices` has left."""
    cpu, *gpus = list_physical_devices()
    shown = gpus if switches.visible_gpus is None else [gpus[index] for index in switches.visible_gpus]
    return _of_type([cpu, *shown], device_type)


def set_visible_devices(devices: Any, device_type: str | None = None) -> None:
    """Hide all GPUs but these. The CPU is always there."""
    chosen = devices if isinstance(devices, list) else [devices]
    if unknown := [device for device in chosen if device not in list_physical_devices(device_type)]:
        raise ValueError(f"{unknown} are not among {list_physical_devices(device_type)}.")
    if device_type in (None, "GPU"):
        switches.visible_gpus = [list_physical_devices("GPU").index(gpu) for gpu in _of_type(chosen, "GPU")]


def set_memory_growth(device: PhysicalDevice, enable: bool) -> None:
    """Note a GPU's setting. Once the devices have been listed, memory is taken as needed in any case."""
    if device not in list_physical_devices("GPU"):
        raise ValueError(f"Memory growth is a setting of GPUs, and {device!r} is not one.")
    _growth[device] = enable


def get_memory_growth(device: PhysicalDevice) -> bool | None:
    """Return what `set_memory_growth` was last given for a device."""
    if device not in list_physical_devices():
        raise ValueError(f"{device!r} is not among {list_physical_devices()}.")
    return _growth.get(device)


def set_soft_device_placement(enabled: bool) -> None:
    """Say whether what asks for a missing device runs elsewhere."""
    switches.soft_placement = bool(enabled)


def get_soft_device_placement() -> bool:
    """Tell whether what asks for a missing device runs elsewhere."""
    return switches.soft_placement


def set_intra_op_parallelism_threads(num_threads: int) -> None:
    """With 1, keep each op on one thread. Any other number leaves the choice to XLA."""
    switches.intra_op_threads = num_threads


def get_intra_op_parallelism_threads() -> int:
    """Return the number last set, or 0."""
    return switches.intra_op_threads


def set_inter_op_parallelism_threads(num_threads: int) -> None:
    """Note the number. XLA schedules the ops of a step itself."""
    switches.inter_op_threads = num_threads


def get_inter_op_parallelism_threads() -> int:
    """Return the number last set, or 0."""
    return switches.inter_op_threads
