"""`tf.summary`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.summary import all_summary_ops as all_v2_summary_ops
    from tf1compat.contrib.summary import initialize
    from tf1compat.formats.messages import Event, SessionLog, Summary, SummaryDescription, TaggedRunMetadata
    from tf1compat.summary.builders import (
        audio,
        get_summary_description,
        histogram,
        image,
        merge,
        merge_all,
        scalar,
        tensor_summary,
        text,
    )
    from tf1compat.summary.file_writer import FileWriter, FileWriterCache

__getattr__, __dir__ = lazy(__name__)
