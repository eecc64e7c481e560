"""Top-level names that wrap Python functions and objects."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.functions.eager_callbacks import py_function
    from tf1compat.ops.functions.modules import Module
    from tf1compat.ops.functions.tracing import function
    from tf1compat.ops.functions.wrapping import wrap_function

__getattr__, __dir__ = lazy(__name__)
