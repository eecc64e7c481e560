"""Where a fixed table's entries come from."""

import os
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, add_to_collection, init_scope, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.kernels.strings.tables import LINE_NUMBER, WHOLE_LINE
from tf1compat.ops.raw_ops import raw


class TextFileIndex:
    """Stand-ins for a column's index."""

    WHOLE_LINE = WHOLE_LINE
    LINE_NUMBER = LINE_NUMBER


class TableInitializerBase:
    """Something that can fill a table."""

    _shared_name = ""

    def __init__(self, key_dtype: Any, value_dtype: Any) -> None:
        self.key_dtype, self.value_dtype = dtypes.as_dtype(key_dtype), dtypes.as_dtype(value_dtype)

    def initialize(self, table: Any) -> Operation:
        """Return the node that fills `table`, and list it for `tf.tables_initializer`."""
        if (table.key_dtype, table.value_dtype) != (self.key_dtype, self.value_dtype):
            raise TypeError(
                f"This initializer maps {self.key_dtype.name} to {self.value_dtype.name}, unlike the table."
            )
        node = self._fill(table.resource_handle)
        add_to_collection(GraphKeys.TABLE_INITIALIZERS, node)
        return node

    def _fill(self, handle: Tensor) -> Operation:
        raise NotImplementedError(f"{type(self).__name__} must define initialize.")


class KeyValueTensorInitializer(TableInitializerBase):
    """Entries from a vector of keys and one of values."""

    def __init__(
        self, keys: Any, values: Any, key_dtype: Any = None, value_dtype: Any = None, name: str | None = None
    ) -> None:
        with init_scope():
            self._keys = ops.convert_to_tensor(keys, key_dtype, "keys")
            self._values = ops.convert_to_tensor(values, value_dtype, "values")
        self._name = name or "key_value_init"
        super().__init__(self._keys.dtype.base_dtype, self._values.dtype.base_dtype)

    def _fill(self, handle: Tensor) -> Operation:
        with name_scope(self._name, values=[handle]):
            self._keys.shape.with_rank(1).assert_is_compatible_with(self._values.shape)
            return raw.LookupTableImportV2(handle, self._keys, self._values)


def _check_column(role: str, index: int, dtype: Any) -> None:
    if index < WHOLE_LINE:
        raise ValueError(f"The {role} index must be a column, WHOLE_LINE or LINE_NUMBER, not {index}.")
    if index == LINE_NUMBER and dtype != dtypes.int64:
        raise ValueError(f"A {role} that is a line number is int64, not {dtype.name}.")
    if index == WHOLE_LINE and dtype != dtypes.string and not (role == "key" and dtype.is_integer):
        raise ValueError(f"A {role} that is a whole line cannot be {dtype.name}.")


class TextFileInitializer(TableInitializerBase):
    """An entry from each line of a file: the line, its number or one of its columns."""

    def __init__(
        self,
        filename: Any,
        key_dtype: Any,
        key_index: int,
        value_dtype: Any,
        value_index: int,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str | None = None,
    ) -> None:
        super().__init__(key_dtype, value_dtype)
        if not isinstance(filename, Tensor) and not filename:
            raise ValueError("A table that is read from a file needs the file's name.")
        _check_column("key", key_index, self.key_dtype)
        _check_column("value", value_index, self.value_dtype)
        if vocab_size is not None and vocab_size < 1:
            raise ValueError(f"vocab_size must be positive, not {vocab_size}.")
        filename = os.fspath(filename) if isinstance(filename, os.PathLike) else filename
        self._attributes, self._name = (key_index, value_index, vocab_size or -1, delimiter), name
        # Tables that read a file in the same way are one table.
        facts = ["hash_table", filename, vocab_size, key_index, value_index]
        facts += [delimiter] if delimiter != "\t" else []
        self._shared_name = "_".join(str(fact) for fact in facts if fact is not None)
        with init_scope():
            self._filename = ops.convert_to_tensor(filename, dtypes.string, "asset_filepath")

    def _fill(self, handle: Tensor) -> Operation:
        if self._filename.op.type == "Const":
            add_to_collection(GraphKeys.ASSET_FILEPATHS, self._filename)
        with name_scope(self._name, "text_file_init", [handle]):
            return raw.InitializeTableFromTextFileV2(handle, self._filename, *self._attributes)


class TextFileStringTableInitializer(TextFileInitializer):
    """From ids, by default line numbers, to strings."""

    def __init__(
        self,
        filename: Any,
        key_column_index: int = LINE_NUMBER,
        value_column_index: int = WHOLE_LINE,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str = "text_file_string_table_init",
    ) -> None:
        super().__init__(
            filename, dtypes.int64, key_column_index, dtypes.string, value_column_index, vocab_size, delimiter, name
        )


class TextFileIdTableInitializer(TextFileInitializer):
    """From strings to ids, by default line numbers."""

    def __init__(
        self,
        filename: Any,
        key_column_index: int = WHOLE_LINE,
        value_column_index: int = LINE_NUMBER,
        vocab_size: int | None = None,
        delimiter: str = "\t",
        name: str = "text_file_id_table_init",
        key_dtype: Any = dtypes.string,
    ) -> None:
        super().__init__(
            filename, key_dtype, key_column_index, dtypes.int64, value_column_index, vocab_size, delimiter, name
        )
