"""`tf.compat`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.compat import v1, v2
    from tf1compat.compat.dates import forward_compatibility_horizon, forward_compatible
    from tf1compat.compat.python_types import (
        as_bytes,
        as_str,
        as_str_any,
        as_text,
        bytes_or_text_types,
        complex_types,
        integral_types,
        path_to_str,
        real_types,
    )
    from tf1compat.graph.shapes import dimension_at_index, dimension_value

__getattr__, __dir__ = lazy(__name__)
