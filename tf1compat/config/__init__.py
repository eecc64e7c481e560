"""`tf.config`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.config.settings import (
        experimental_list_devices,
        get_soft_device_placement,
        set_soft_device_placement,
    )
    from tf1compat.ops.functions.tracing import run_functions_eagerly as experimental_run_functions_eagerly

__getattr__, __dir__ = lazy(__name__)
