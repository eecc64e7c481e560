"""Tables between a vocabulary's words and their positions."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import init_scope, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.kernels.strings.tables import LINE_NUMBER, WHOLE_LINE
from tf1compat.lookup.initializers import (
    KeyValueTensorInitializer,
    TextFileIdTableInitializer,
    TextFileStringTableInitializer,
)
from tf1compat.lookup.tables import FastHashSpec, IdTableWithHashBuckets, StaticHashTable


def _stored_dtype(dtype: Any, num_oov_buckets: int) -> Any:
    if num_oov_buckets < 0:
        raise ValueError(f"num_oov_buckets cannot be negative: {num_oov_buckets}.")
    if not (dtype.is_integer or dtype.base_dtype == dtypes.string):
        raise TypeError(f"A vocabulary holds strings or integers, not {dtype.name}.")
    return dtypes.int64 if dtype.is_integer else dtypes.string


def _id_table(initializer: Any, default: Any, buckets: int, hasher_spec: Any, dtype: Any) -> Any:
    table = StaticHashTable(initializer, default)
    return IdTableWithHashBuckets(table, buckets, hasher_spec, key_dtype=dtype) if buckets else table


def _words_and_positions(vocabulary: Any) -> tuple[Tensor, Tensor]:
    if vocabulary is None:
        raise ValueError("The table needs a vocabulary.")
    with init_scope():
        words = ops.convert_to_tensor(vocabulary)
        return words, ops.cast(ops.range(ops.size(words)), dtypes.int64)


def index_table_from_file(
    vocabulary_file: Any = None,
    num_oov_buckets: int = 0,
    vocab_size: int | None = None,
    default_value: int = -1,
    hasher_spec: Any = FastHashSpec,
    key_dtype: Any = dtypes.string,
    name: str | None = None,
    key_column_index: int = WHOLE_LINE,
    value_column_index: int = LINE_NUMBER,
    delimiter: str = "\t",
) -> Any:
    """Return a table from each line of a file to its number."""
    stored = _stored_dtype(key_dtype, num_oov_buckets)
    with name_scope(name, "string_to_index"), name_scope(None, "hash_table"):
        initializer = TextFileIdTableInitializer(
            vocabulary_file, key_column_index, value_column_index, vocab_size, delimiter, "table_init", stored
        )
        return _id_table(initializer, default_value, num_oov_buckets, hasher_spec, key_dtype)


def index_table_from_tensor(
    vocabulary_list: Any,
    num_oov_buckets: int = 0,
    default_value: int = -1,
    hasher_spec: Any = FastHashSpec,
    dtype: Any = dtypes.string,
    name: str | None = None,
) -> Any:
    """Return a table from each element of a vector to its position."""
    stored = _stored_dtype(dtype, num_oov_buckets)
    with name_scope(name, "string_to_index"):
        words, positions = _words_and_positions(vocabulary_list)
        if words.dtype.is_integer != dtype.is_integer or words.dtype.is_floating:
            raise ValueError(f"The vocabulary is {words.dtype.name}, but dtype is {dtype.name}.")
        with name_scope(None, "hash_table"):
            initializer = KeyValueTensorInitializer(ops.cast(words, stored), positions, name="table_init")
            return _id_table(initializer, default_value, num_oov_buckets, hasher_spec, dtype)


def index_to_string_table_from_file(
    vocabulary_file: Any,
    vocab_size: int | None = None,
    default_value: Any = "UNK",
    name: str | None = None,
    key_column_index: int = LINE_NUMBER,
    value_column_index: int = WHOLE_LINE,
    delimiter: str = "\t",
) -> StaticHashTable:
    """Return a table from each line's number to the line."""
    with name_scope(name, "index_to_string"):
        initializer = TextFileStringTableInitializer(
            vocabulary_file, key_column_index, value_column_index, vocab_size, delimiter, "table_init"
        )
        return StaticHashTable(initializer, default_value)


def index_to_string_table_from_tensor(
    vocabulary_list: Any, default_value: Any = "UNK", name: str | None = None
) -> StaticHashTable:
    """Return a table from each position of a vector to its string."""
    with name_scope(name, "index_to_string"):
        words, positions = _words_and_positions(vocabulary_list)
        initializer = KeyValueTensorInitializer(positions, words, value_dtype=dtypes.string, name="table_init")
        return StaticHashTable(initializer, default_value)
