"""`tf.autograph.experimental`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.autograph.conversion import Feature, do_not_convert
    from tf1compat.autograph.statements import set_loop_options

__getattr__, __dir__ = lazy(__name__)
