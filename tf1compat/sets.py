"""`tf.sets`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.sparse.set_operations import (
        difference,
        intersection,
        size,
        union,
    )
    from tf1compat.ops.sparse.set_operations import difference as set_difference
    from tf1compat.ops.sparse.set_operations import intersection as set_intersection
    from tf1compat.ops.sparse.set_operations import size as set_size
    from tf1compat.ops.sparse.set_operations import union as set_union

__getattr__, __dir__ = lazy(__name__)
