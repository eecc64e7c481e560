"""`tf.ragged`: tensors whose rows differ in length, built from ordinary ops on values and row splits."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ragged.arrays import boolean_mask, stack, stack_dynamic_partitions
    from tf1compat.ragged.creation import constant, constant_value, placeholder
    from tf1compat.ragged.elementwise import map_flat_values
    from tf1compat.ragged.indexing import range
    from tf1compat.ragged.partitions import row_splits_to_segment_ids, segment_ids_to_row_splits
    from tf1compat.ragged.values import RaggedTensorValue

__getattr__, __dir__ = lazy(__name__)
