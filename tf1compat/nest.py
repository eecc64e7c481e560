"""`tf.nest`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.graph.nest import assert_same_structure, flatten, is_nested, map_structure, pack_sequence_as

__getattr__, __dir__ = lazy(__name__)
