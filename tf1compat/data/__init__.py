"""`tf.data`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.data.datasets import Dataset, DatasetSpec
    from tf1compat.data.files import FixedLengthRecordDataset, TextLineDataset, TFRecordDataset
    from tf1compat.data.iterators import (
        Iterator,
        get_output_classes,
        get_output_shapes,
        get_output_types,
        make_initializable_iterator,
        make_one_shot_iterator,
    )
    from tf1compat.data.options import Options

__getattr__, __dir__ = lazy(__name__)
