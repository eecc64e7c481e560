"""Top-level names for strings and lookup tables."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.strings.initializers import tables_initializer
    from tf1compat.ops.strings.initializers import tables_initializer as initialize_all_tables
    from tf1compat.ops.strings.strings import (
        as_string,
        decode_base64,
        encode_base64,
        fingerprint,
        reduce_join,
        regex_replace,
        string_join,
        string_split,
        string_strip,
        string_to_hash_bucket,
        string_to_hash_bucket_fast,
        string_to_hash_bucket_strong,
        string_to_number,
        substr,
    )

__getattr__, __dir__ = lazy(__name__)
