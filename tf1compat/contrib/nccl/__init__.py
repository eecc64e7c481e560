"""`tf.contrib.nccl`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.nccl.collectives import all_max, all_min, all_prod, all_sum, broadcast, reduce_sum

__getattr__, __dir__ = lazy(__name__)
