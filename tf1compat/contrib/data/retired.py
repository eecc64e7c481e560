"""What `tf.contrib.data` has and `tf.data.experimental` does not."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.data.datasets import Dataset, batched_spec, build, integer
from tf1compat.data.experimental.tables import make_batched_features_dataset
from tf1compat.data.experimental.transformations import Reducer, Transformation, parallel_interleave
from tf1compat.data.files import TFRecordDataset
from tf1compat.ops.io import specs


def batch_and_drop_remainder(batch_size: Any) -> Transformation:
    """Batch, without a short last batch."""
    return lambda dataset: dataset.batch(batch_size, drop_remainder=True)


def padded_batch_and_drop_remainder(batch_size: Any, padded_shapes: Any, padding_values: Any = None) -> Transformation:
    """Pad and batch, without a short last batch."""
    return lambda dataset: dataset.padded_batch(batch_size, padded_shapes, padding_values, drop_remainder=True)


def sloppy_interleave(map_func: Callable[..., Dataset], cycle_length: Any, block_length: Any = 1) -> Transformation:
    """Interleave, with no promise about the order."""
    return parallel_interleave(map_func, cycle_length, block_length, sloppy=True)


def sliding_window_batch(
    window_size: Any, stride: Any = None, window_shift: Any = None, window_stride: Any = 1
) -> Transformation:
    """Stack overlapping windows of elements. `stride` is an older name for `window_shift`."""
    if stride is not None and window_shift is not None:
        raise ValueError("Cannot specify both `stride` and `window_shift`")
    shift = next(given for given in (stride, window_shift, 1) if given is not None)

    def transform(dataset: Dataset) -> Dataset:
        sizes = list(
            map(integer, (window_size, shift, window_stride), ("window_size", "window_shift", "window_stride"))
        )
        return build("SlidingWindowDataset", batched_spec(dataset.element_spec, sizes[0], False), dataset, *sizes)

    return transform


def assert_element_shape(expected_shapes: Any) -> Transformation:
    """Give the components static shapes, which are checked as they pass."""

    def transform(dataset: Dataset) -> Dataset:
        spec = dataset.element_spec
        shapes = specs.leaves_up_to(spec, expected_shapes)
        return dataset.map(lambda *element: specs.arrange(spec, map(ops.ensure_shape, specs.leaves(element), shapes)))

    return transform


def reduce_dataset(dataset: Dataset, reducer: Reducer) -> Any:
    """Return what `reducer` makes of all the elements."""
    return reducer.finalize_func(dataset.reduce(reducer.init_func(integer(0, "key")), reducer.reduce_func))


def read_batch_features(
    file_pattern: Any,
    batch_size: Any,
    features: Any,
    reader: Any = TFRecordDataset,
    reader_args: Any = None,
    randomize_input: bool = True,
    num_epochs: Any = None,
    capacity: Any = 10000,
) -> Any:
    """Return the tensors of a batch of parsed Examples."""
    options = reader, None, reader_args, num_epochs, randomize_input, capacity
    return (
        make_batched_features_dataset(file_pattern, batch_size, features, *options).make_one_shot_iterator().get_next()
    )
