"""Tables that are filled once, with or without hashed buckets for the keys that they lack."""

import collections
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import init_scope, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.sparse.sparse_tensor import is_sparse

HasherSpec = collections.namedtuple("HasherSpec", "hasher key")
FastHashSpec = HasherSpec("fasthash", None)


def StrongHashSpec(key: Any) -> HasherSpec:
    """Choose SipHash, under a key of two integers."""
    if len(key) != 2:
        raise ValueError(f"The key must be two integers, not {len(key)}.")
    if not all(isinstance(part, int) for part in key):
        raise TypeError(f"The key must be two integers, not {key!r}.")
    return HasherSpec("stronghash", key)


def _on_values(keys: Any, function: Callable[[Any], Tensor]) -> Any:
    if is_sparse(keys):
        return ops.SparseTensor(keys.indices, function(keys.values), keys.dense_shape)
    return function(keys)


class LookupInterface:
    """What all tables have."""

    resource_handle: Any
    name: str

    def __init__(self, key_dtype: Any, value_dtype: Any) -> None:
        self.key_dtype, self.value_dtype = dtypes.as_dtype(key_dtype), dtypes.as_dtype(value_dtype)

    def _scope(self, name: str | None, action: str, *values: Any) -> Any:
        return name_scope(name, f"{self.name}_{action}", values)

    def _checked(self, keys: Any) -> Any:
        if isinstance(getattr(keys, "dtype", None), dtypes.DType) and keys.dtype.base_dtype != self.key_dtype:
            raise TypeError(f"The keys of table '{self.name}' are {self.key_dtype.name}, not {keys.dtype.name}.")
        return keys if is_sparse(keys) else ops.convert_to_tensor(keys, self.key_dtype, "keys")

    def size(self, name: str | None = None) -> Tensor:
        """Count the entries."""
        with self._scope(name, "Size"):
            return raw.LookupTableSizeV2(self.resource_handle)

    def export(self, name: str | None = None) -> tuple[Tensor, Tensor]:
        """Return all keys and all values."""
        with self._scope(name, "lookup_table_export_values"):
            return tuple(raw.LookupTableExportV2(self.resource_handle, self.key_dtype, self.value_dtype))


class StaticHashTable(LookupInterface):
    """A table that never changes once `tf.tables_initializer` has run."""

    _shared_name = None

    def __init__(self, initializer: Any, default_value: Any, name: str | None = None) -> None:
        super().__init__(initializer.key_dtype, initializer.value_dtype)
        with init_scope():
            self.default_value = ops.convert_to_tensor(default_value, self.value_dtype)
            self.default_value.shape.assert_has_rank(0)
            self.resource_handle = raw.HashTableV2(
                key_dtype=self.key_dtype,
                value_dtype=self.value_dtype,
                shared_name=self._shared_name or getattr(initializer, "_shared_name", ""),
                name=name or "hash_table",
            )
            self.name = self.resource_handle.op.name.rpartition("/")[2]
            self.initializer = self.init = initializer.initialize(self)

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Return the value of each key of a dense or sparse tensor, or the default."""
        keys = self._checked(keys)
        with self._scope(name, "Lookup"):
            return _on_values(keys, lambda flat: raw.LookupTableFindV2(self.resource_handle, flat, self.default_value))


class HashTable(StaticHashTable):
    """A StaticHashTable that can be shared by name."""

    def __init__(self, initializer: Any, default_value: Any, shared_name: Any = None, name: str | None = None) -> None:
        self._shared_name = shared_name
        super().__init__(initializer, default_value, name)


class IdTableWithHashBuckets(LookupInterface):
    """A table of ids whose missing keys are hashed into `num_oov_buckets` further ids."""

    def __init__(
        self,
        table: Any,
        num_oov_buckets: int,
        hasher_spec: Any = FastHashSpec,
        name: str | None = None,
        key_dtype: Any = None,
    ) -> None:
        super().__init__(key_dtype or (table.key_dtype if table else dtypes.string), dtypes.int64)
        if not (self.key_dtype.is_integer or self.key_dtype == dtypes.string):
            raise TypeError(f"Keys must be strings or integers, not {self.key_dtype.name}.")
        wide = dtypes.int64 if self.key_dtype.is_integer else dtypes.string
        if table and (table.key_dtype, table.value_dtype) != (wide, dtypes.int64):
            raise TypeError(f"The table must map {wide.name} to int64.")
        if not table and num_oov_buckets <= 0:
            raise ValueError("Without a table, num_oov_buckets must be positive.")
        if not isinstance(hasher_spec, HasherSpec):
            raise TypeError(f"hasher_spec must be a HasherSpec, not {hasher_spec!r}.")
        self._table, self._buckets, self._hasher = table, num_oov_buckets, hasher_spec
        self.resource_handle = table and table.resource_handle
        self.name = (name or (table.name if table else "hash_bucket")).rstrip("/").rpartition("/")[2]

    @property
    def initializer(self) -> Any:
        return self._table.initializer if self._table else ops.no_op()

    init = initializer

    def size(self, name: str | None = None) -> Tensor:
        """Count the entries and the buckets."""
        with self._scope(name, "Size"):
            return (self._table.size() if self._table else ops.constant(0, dtypes.int64)) + self._buckets

    def _hashed(self, keys: Tensor) -> Tensor:
        text, (hasher, key) = ops.as_string(keys) if keys.dtype.is_integer else keys, self._hasher
        if hasher == "stronghash":
            return ops.string_to_hash_bucket_strong(text, self._buckets, key, "hash_bucket")
        if hasher not in ("fasthash", "legacy"):
            raise ValueError(f"The hasher must be 'fasthash', 'stronghash' or 'legacy', not {hasher!r}.")
        build = ops.string_to_hash_bucket if hasher == "legacy" else ops.string_to_hash_bucket_fast
        return build(text, self._buckets, "hash_bucket")

    def _ids(self, keys: Tensor) -> Tensor:
        keys = ops.cast(keys, dtypes.int64) if keys.dtype.is_integer else keys
        if not self._buckets:
            return self._table.lookup(keys)
        buckets = self._hashed(keys)
        if not self._table:
            return buckets
        known, buckets = self._table.lookup(keys), ops.add(buckets, self._table.size())
        return raw.SelectV2(ops.not_equal(known, self._table.default_value), known, buckets)

    def lookup(self, keys: Any, name: str | None = None) -> Any:
        """Return the id of each key of a dense or sparse tensor."""
        keys = self._checked(keys)
        with self._scope(name, "Lookup"):
            return _on_values(keys, self._ids)


class StaticVocabularyTable(IdTableWithHashBuckets):
    """A vocabulary whose unknown words are hashed into `num_oov_buckets` further ids."""

    def __init__(
        self, initializer: Any, num_oov_buckets: int, lookup_key_dtype: Any = None, name: str | None = None
    ) -> None:
        if num_oov_buckets <= 0:
            raise ValueError(f"num_oov_buckets must be positive, not {num_oov_buckets}.")
        table = initializer and StaticHashTable(initializer, -1)
        super().__init__(table, num_oov_buckets, name=name, key_dtype=lookup_key_dtype)
