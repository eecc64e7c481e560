"""`tf.contrib.staging`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.io.staging import StagingArea

__getattr__, __dir__ = lazy(__name__)
