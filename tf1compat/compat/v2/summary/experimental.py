"""`tf.compat.v2.summary.experimental`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.compat.v2.summary.writing import get_step, set_step, summary_scope

__getattr__, __dir__ = lazy(__name__)
