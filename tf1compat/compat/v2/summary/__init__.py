"""`tf.compat.v2.summary`: summaries that are written to the default writer as tensors."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.compat.v2.summary import experimental
    from tf1compat.compat.v2.summary.plugins import audio, histogram, image, scalar, text
    from tf1compat.compat.v2.summary.writing import create_file_writer, create_noop_writer, record_if, write
    from tf1compat.contrib.summary import SummaryWriter, flush

__getattr__, __dir__ = lazy(__name__)
