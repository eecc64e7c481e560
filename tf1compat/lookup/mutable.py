"""Tables that change while a session runs, and are saved with its checkpoints."""

import functools
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph.defaults import GraphKeys, add_to_collection, executing_eagerly_outside_functions
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.lookup.tables import LookupInterface
from tf1compat.ops.raw_ops import raw
from tf1compat.train.saving.saveables import SaveableObject, SaveSpec


class _TableSaveable(SaveableObject):
    def __init__(self, table: LookupInterface, name: str) -> None:
        parts = zip(table.export(), ("keys", "values"))
        super().__init__(table, [SaveSpec(tensor, "", f"{name}-{part}") for tensor, part in parts], name)

    def restore(self, restored_tensors: list[Tensor], restored_shapes: Any) -> Operation:
        return raw.LookupTableImportV2(self.op.resource_handle, *restored_tensors)


class MutableHashTable(LookupInterface):
    """A table whose values, scalars or vectors, can be inserted and removed."""

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        name: str = "MutableHashTable",
        checkpoint: bool = True,
    ) -> None:
        super().__init__(key_dtype, value_dtype)
        self._default_value = ops.convert_to_tensor(default_value, self.value_dtype)
        # The sessions of one server share a checkpointed table by its node name, which is not unique in eager mode.
        is_shared = checkpoint and not executing_eagerly_outside_functions()
        self.resource_handle = self._make(
            key_dtype=self.key_dtype, value_dtype=self.value_dtype, use_node_name_sharing=is_shared, name=name
        )
        self.name = self.resource_handle.op.name.rpartition("/")[2]
        if checkpoint:
            add_to_collection(GraphKeys.SAVEABLE_OBJECTS, _TableSaveable(self, name))

    def _gather_saveables_for_checkpoint(self) -> dict[str, Callable[..., SaveableObject]]:
        return {"table": functools.partial(_TableSaveable, self)}

    def _checked(self, keys: Any) -> Tensor:
        return ops.convert_to_tensor(keys, self.key_dtype, "keys")

    def _make(self, **common: Any) -> Tensor:
        if self._default_value.static_shape == ():
            return raw.MutableHashTableV2(**common)
        return raw.MutableHashTableOfTensorsV2(value_shape=self._default_value.shape, **common)

    def lookup(self, keys: Any, name: str | None = None) -> Tensor:
        """Return the value of each key, or the default."""
        with self._scope(name, "lookup_table_find"):
            return raw.LookupTableFindV2(self.resource_handle, self._checked(keys), self._default_value)

    def insert(self, keys: Any, values: Any, name: str | None = None) -> Operation:
        """Return a node that gives these keys these values."""
        with self._scope(name, "lookup_table_insert"):
            keys = self._checked(keys)
            return raw.LookupTableInsertV2(self.resource_handle, keys, ops.convert_to_tensor(values, self.value_dtype))

    def remove(self, keys: Any, name: str | None = None) -> Operation:
        """Return a node that drops these keys, where present."""
        with self._scope(name, "lookup_table_remove"):
            return raw.LookupTableRemoveV2(self.resource_handle, self._checked(keys))


class DenseHashTable(MutableHashTable):
    """A mutable table that reserves two keys, and is saved as an array of buckets."""

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        empty_key: Any,
        deleted_key: Any,
        initial_num_buckets: int | None = None,
        name: str = "MutableDenseHashTable",
        checkpoint: bool = True,
    ) -> None:
        self._reserved, self._buckets = (empty_key, deleted_key), initial_num_buckets
        super().__init__(key_dtype, value_dtype, default_value, name, checkpoint)

    def _make(self, **common: Any) -> Tensor:
        reserved = [ops.convert_to_tensor(key, self.key_dtype) for key in self._reserved]
        shape, self._key_rank = self._default_value.shape, reserved[0].shape.ndims
        return raw.MutableDenseHashTableV2(*reserved, value_shape=shape, initial_num_buckets=self._buckets, **common)

    def lookup(self, keys: Any, name: str | None = None) -> Tensor:
        """Return the value of each key, or the default. A vector key takes the last axis of `keys`."""
        keys = self._checked(keys)
        values = super().lookup(keys, name)
        if self._key_rank != 0:  # The shape rule sees only the handle, and assumes scalar keys.
            values.static_shape = (keys.shape[:-1] + self._default_value.shape).static_shape
        return values

    insert_or_assign, erase = MutableHashTable.insert, MutableHashTable.remove
