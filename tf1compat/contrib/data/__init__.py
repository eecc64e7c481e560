"""`tf.contrib.data`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.data.retired import (
        assert_element_shape,
        batch_and_drop_remainder,
        padded_batch_and_drop_remainder,
        read_batch_features,
        reduce_dataset,
        sliding_window_batch,
        sloppy_interleave,
    )
    from tf1compat.data import Dataset, FixedLengthRecordDataset, Iterator, TextLineDataset, TFRecordDataset
    from tf1compat.data.experimental import *

__getattr__, __dir__ = lazy(__name__)
