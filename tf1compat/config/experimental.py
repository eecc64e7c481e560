"""`tf.config.experimental`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.config.settings import (
        get_memory_growth,
        get_visible_devices,
        list_logical_devices,
        list_physical_devices,
        set_memory_growth,
        set_visible_devices,
    )

__getattr__, __dir__ = lazy(__name__)
