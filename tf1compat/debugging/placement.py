"""The process-wide switch for logging device placement."""

from tf1compat.runtime.devices import switches


def set_log_device_placement(enabled: bool) -> None:
    """Have the sessions made from now on print the device of each node that they run."""
    switches.log_placement = bool(enabled)


def get_log_device_placement() -> bool:
    """Return what `set_log_device_placement` was last given."""
    return switches.log_placement
