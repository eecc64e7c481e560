"""`tf.contrib.lookup`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.lookup.mappings import (
        index_table_from_tensor,
        index_to_string,
        index_to_string_table_from_tensor,
        string_to_index,
        string_to_index_table_from_file,
        string_to_index_table_from_tensor,
    )
    from tf1compat.lookup.initializers import (
        KeyValueTensorInitializer,
        TableInitializerBase,
        TextFileIdTableInitializer,
        TextFileIndex,
        TextFileInitializer,
        TextFileStringTableInitializer,
    )
    from tf1compat.lookup.mutable import DenseHashTable as MutableDenseHashTable
    from tf1compat.lookup.mutable import MutableHashTable
    from tf1compat.lookup.tables import (
        FastHashSpec,
        HasherSpec,
        HashTable,
        IdTableWithHashBuckets,
        LookupInterface,
        StrongHashSpec,
    )
    from tf1compat.lookup.tables import StaticHashTable as InitializableLookupTableBase
    from tf1compat.lookup.vocabularies import index_table_from_file, index_to_string_table_from_file

__getattr__, __dir__ = lazy(__name__)
