"""`tf.python_io`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.io.record_files import (
        TFRecordCompressionType,
        TFRecordOptions,
        TFRecordWriter,
        tf_record_iterator,
    )

__getattr__, __dir__ = lazy(__name__)
