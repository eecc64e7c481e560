"""`tf.strings`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.strings.strings import (
        as_string,
        length,
        lower,
        reduce_join,
        regex_full_match,
        regex_replace,
        split,
        substr,
        unsorted_segment_join,
        upper,
    )
    from tf1compat.ops.strings.strings import string_format as format
    from tf1compat.ops.strings.strings import string_join as join
    from tf1compat.ops.strings.strings import string_strip as strip
    from tf1compat.ops.strings.strings import string_to_hash_bucket as to_hash_bucket
    from tf1compat.ops.strings.strings import string_to_hash_bucket_fast as to_hash_bucket_fast
    from tf1compat.ops.strings.strings import string_to_hash_bucket_strong as to_hash_bucket_strong
    from tf1compat.ops.strings.strings import string_to_number as to_number
    from tf1compat.strings.sequences import (
        bytes_split,
        ngrams,
        unicode_decode,
        unicode_decode_with_offsets,
        unicode_encode,
        unicode_split,
        unicode_split_with_offsets,
        unicode_transcode,
    )

__getattr__, __dir__ = lazy(__name__)
