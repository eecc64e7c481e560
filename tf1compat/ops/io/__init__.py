"""Top-level names for queues, readers and record parsers."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.io.decoding import (
        decode_compressed,
        decode_csv,
        decode_json_example,
        decode_raw,
        matching_files,
        parse_tensor,
        read_file,
        serialize_tensor,
        write_file,
    )
    from tf1compat.ops.io.parsing import (
        FixedLenFeature,
        FixedLenSequenceFeature,
        SparseFeature,
        VarLenFeature,
        parse_example,
        parse_single_example,
        parse_single_sequence_example,
    )
    from tf1compat.ops.io.queues import FIFOQueue, PaddingFIFOQueue, PriorityQueue, QueueBase, RandomShuffleQueue
    from tf1compat.ops.io.readers import (
        FixedLengthRecordReader,
        IdentityReader,
        ReaderBase,
        TextLineReader,
        TFRecordReader,
        WholeFileReader,
    )
    from tf1compat.ops.io.specs import (
        IndexedSlicesSpec,
        OptionalSpec,
        SparseTensorSpec,
        TensorArraySpec,
        TensorSpec,
        TypeSpec,
    )
    from tf1compat.ops.io.staging import (
        ConditionalAccumulator,
        ConditionalAccumulatorBase,
        SparseConditionalAccumulator,
    )

__getattr__, __dir__ = lazy(__name__)
