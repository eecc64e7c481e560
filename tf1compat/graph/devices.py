"""`tf.DeviceSpec`: device strings in all their spellings."""

import functools
from typing import Any

_FIELDS = ("job", "replica", "task", "device_type", "device_index")


class DeviceSpec:
    """A device name, any part of which may be left open."""

    def __init__(
        self,
        job: Any = None,
        replica: Any = None,
        task: Any = None,
        device_type: Any = None,
        device_index: Any = None,
    ) -> None:
        self.job = None if job is None else str(job)
        self.replica = None if replica is None else int(replica)
        self.task = None if task is None else int(task)
        self.device_type = device_type.upper() if device_type in ("cpu", "gpu") else device_type
        self.device_index = None if device_index is None else int(device_index)

    @classmethod
    def from_string(cls, spec: str) -> DeviceSpec:
        """Parse a name such as "/job:worker/task:1/gpu:0"."""
        found: dict[str, Any] = {}
        for part in filter(None, spec.split("/")):
            key, *rest = part.split(":")
            if key in ("job", "replica", "task") and len(rest) == 1:
                found[key] = None if rest[0] == "*" else rest[0]
                continue
            if key == "device" and len(rest) in (1, 2):
                key, *rest = rest
            elif key.upper() in ("CPU", "GPU") and len(rest) < 2:
                key = key.upper()
            else:
                raise ValueError(f"Unknown attribute: '{key}' in '{spec}'")
            if "device_type" in found:
                raise ValueError(f"Cannot specify multiple device types: {spec}")
            found.update(device_type=key, device_index=rest[0] if rest and rest[0] != "*" else None)
        return cls(**found)

    def parse_from_string(self, spec: str) -> DeviceSpec:
        """Take every field from `spec`."""
        vars(self).update(vars(self.from_string(spec)))
        return self

    def replace(self, **kwargs: Any) -> DeviceSpec:
        """Return a copy with the named fields changed."""
        return DeviceSpec(**vars(self) | kwargs)

    def make_merged_spec(self, dev: DeviceSpec) -> DeviceSpec:
        """Return a copy that has whatever fields `dev` sets."""
        return self.replace(**{f: getattr(dev, f) for f in _FIELDS if getattr(dev, f) is not None})

    def merge_from(self, dev: DeviceSpec) -> None:
        """Take whatever fields `dev` sets."""
        vars(self).update(vars(self.make_merged_spec(dev)))

    def to_string(self) -> str:
        """Return the canonical spelling."""
        text = "".join(f"/{f}:{getattr(self, f)}" for f in _FIELDS[:3] if getattr(self, f) is not None)
        if self.device_type is not None:
            text += f"/device:{self.device_type}:{'*' if self.device_index is None else self.device_index}"
        return text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DeviceSpec) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.to_string())


def canonical_device(device: Any) -> str:
    """Return a string, a DeviceSpec or None as a canonical device string."""
    return device.to_string() if isinstance(device, DeviceSpec) else merge_devices("", device or "")


@functools.lru_cache(maxsize=1024)
def merge_devices(outer: str, inner: str) -> str:
    """Return the device of a scope `inner` that lies within a scope `outer`."""
    return DeviceSpec.from_string(outer).make_merged_spec(DeviceSpec.from_string(inner)).to_string()
