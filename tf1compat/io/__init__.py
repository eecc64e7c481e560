"""`tf.io`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.image import (
        decode_and_crop_jpeg,
        decode_bmp,
        decode_gif,
        decode_image,
        decode_jpeg,
        decode_png,
        encode_jpeg,
        extract_jpeg_shape,
        is_jpeg,
    )
    from tf1compat.ops import (
        decode_base64,
        deserialize_many_sparse,
        encode_base64,
        serialize_many_sparse,
        serialize_sparse,
    )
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
        parse_sequence_example,
        parse_single_example,
        parse_single_sequence_example,
    )
    from tf1compat.ops.io.queues import PaddingFIFOQueue, PriorityQueue, QueueBase, RandomShuffleQueue
    from tf1compat.ops.io.record_files import (
        TFRecordCompressionType,
        TFRecordOptions,
        TFRecordWriter,
        tf_record_iterator,
    )
    from tf1compat.train import match_filenames_once, write_graph

__getattr__, __dir__ = lazy(__name__)
