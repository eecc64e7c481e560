"""Functions for `Dataset.apply`."""

from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.autograph.conversion import convert_if_enabled
from tf1compat.data.datasets import (
    Dataset,
    DatasetSpec,
    batched_spec,
    build,
    dataset_function,
    flag,
    integer,
    scalar_function,
    seed_tensors,
    settled_function,
)
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.io import specs
from tf1compat.ops.io.functions import Function
from tf1compat.ops.io.specs import SparseTensorSpec, TensorSpec

Transformation = Callable[[Dataset], Dataset]
_KEY = TensorSpec([], dtypes.int64)


def map_and_batch(
    map_func: Callable[..., Any],
    batch_size: Any,
    num_parallel_batches: Any = None,
    drop_remainder: Any = False,
    num_parallel_calls: Any = None,
) -> Transformation:
    """Map, and then batch."""
    if num_parallel_batches is not None and num_parallel_calls is not None:
        raise ValueError("`num_parallel_batches` and `num_parallel_calls` are mutually exclusive.")

    def transform(dataset: Dataset) -> Dataset:
        function, size = Function(map_func, dataset.element_spec), integer(batch_size, "batch_size")
        threads = integer(-1 if num_parallel_calls is None else num_parallel_calls, "num_parallel_calls")
        drop = flag(drop_remainder)
        spec = batched_spec(function.result_spec, size, drop)
        return build("MapAndBatchDataset", spec, dataset, size, threads, drop, f=function)

    return transform


def parallel_interleave(
    map_func: Callable[..., Dataset],
    cycle_length: Any,
    block_length: Any = 1,
    sloppy: Any = False,
    buffer_output_elements: Any = None,
    prefetch_input_elements: Any = None,
) -> Transformation:
    """Interleave. The order is always the exact one, which `sloppy` allows too."""

    def transform(dataset: Dataset) -> Dataset:
        function, spec = dataset_function(map_func, dataset.element_spec)
        inputs = [integer(cycle_length, "cycle_length"), integer(block_length, "block_length"), flag(sloppy, "sloppy")]
        hints = {"buffer_output_elements": buffer_output_elements, "prefetch_input_elements": prefetch_input_elements}
        inputs += [integer(0 if size is None else size, name) for name, size in hints.items()]
        return build("ParallelInterleaveDataset", spec, dataset, *inputs, f=function)

    return transform


def shuffle_and_repeat(buffer_size: Any, count: Any = None, seed: Any = None) -> Transformation:
    """Shuffle each of `count` passes."""

    def transform(dataset: Dataset) -> Dataset:
        size, times = integer(buffer_size, "buffer_size"), integer(-1 if count is None else count, "count")
        return dataset._same_elements("ShuffleAndRepeatDataset", size, *seed_tensors(seed), times)

    return transform


def group_by_window(
    key_func: Callable[..., Any],
    reduce_func: Callable[[Any, Dataset], Dataset],
    window_size: Any = None,
    window_size_func: Callable[[Any], Any] | None = None,
) -> Transformation:
    """Gather elements by key, and pass each full window through `reduce_func(key, window)`."""
    if (window_size is None) == (window_size_func is None):
        raise ValueError("Pass either window_size or window_size_func.")

    def transform(dataset: Dataset) -> Dataset:
        key = scalar_function(key_func, dataset.element_spec, dtypes.int64, "key_func")
        reduce, spec = dataset_function(reduce_func, (_KEY, DatasetSpec(dataset.element_spec)))
        size = scalar_function(window_size_func or (lambda _: window_size), _KEY, dtypes.int64, "window_size_func")
        return build("GroupByWindowDataset", spec, dataset, key_func=key, reduce_func=reduce, window_size_func=size)

    return transform


def bucket_by_sequence_length(
    element_length_func: Callable[..., Any],
    bucket_boundaries: Any,
    bucket_batch_sizes: Any,
    padded_shapes: Any = None,
    padding_values: Any = None,
    pad_to_bucket_boundary: bool = False,
    no_padding: bool = False,
    drop_remainder: Any = False,
) -> Transformation:
    """Batch elements of like length together, padded."""
    if len(bucket_batch_sizes) != len(bucket_boundaries) + 1:
        raise ValueError("len(bucket_batch_sizes) must equal len(bucket_boundaries) + 1")
    with name_scope("bucket_by_seq_length"):
        sizes = ops.constant(bucket_batch_sizes, dtypes.int64)

    def bucket_of(*element: Any) -> Any:
        length = ops.cast(convert_if_enabled(element_length_func)(*element), dtypes.int64)
        return ops.reduce_sum(ops.cast(ops.constant(bucket_boundaries, dtypes.int64) <= length, dtypes.int64))

    def batches(bucket: Any, window: Dataset) -> Dataset:
        if no_padding:
            return window.batch(sizes[bucket], drop_remainder)
        spec = window.element_spec
        shapes = specs.leaves_up_to(spec, padded_shapes or window.output_shapes)
        if pad_to_bucket_boundary:
            complaint = "With pad_to_bucket_boundary, every length must be below the last boundary."
            with bucket.graph.control_dependencies([ops.Assert(bucket < len(bucket_boundaries), [complaint])]):
                longest = ops.constant(bucket_boundaries, dtypes.int64)[bucket] - 1
            shapes = [[longest if d is None else d for d in TensorShape(shape).as_list()] for shape in shapes]
        return window.padded_batch(sizes[bucket], specs.arrange(spec, shapes), padding_values, drop_remainder)

    return group_by_window(bucket_of, batches, window_size_func=lambda bucket: sizes[bucket])


class Reducer:
    """Three functions: key to state, state and element to state, and state to result."""

    def __init__(self, init_func: Any, reduce_func: Any, finalize_func: Any) -> None:
        self.init_func, self.reduce_func, self.finalize_func = init_func, reduce_func, finalize_func


def group_by_reducer(key_func: Callable[..., Any], reducer: Reducer) -> Transformation:
    """Reduce the elements of each key to one."""

    def transform(dataset: Dataset) -> Dataset:
        key = scalar_function(key_func, dataset.element_spec, dtypes.int64, "key_func")
        start = Function(reducer.init_func, _KEY)
        step, state = settled_function(reducer.reduce_func, start.result_spec, dataset.element_spec, lambda s: s)
        finish = Function(reducer.finalize_func, state)
        functions = {"key_func": key, "init_func": start, "reduce_func": step, "finalize_func": finish}
        return build("ExperimentalGroupByReducerDataset", finish.result_spec, dataset, **functions)

    return transform


def scan(initial_state: Any, scan_func: Callable[[Any, Any], Any]) -> Transformation:
    """Map with a state: `scan_func(state, element)` returns the next state and an element."""

    def new_state(result: Any) -> Any:
        if not (isinstance(result, tuple) and len(result) == 2):
            raise TypeError("The scan function must return a pair: the new state and an element.")
        return result[0]

    def transform(dataset: Dataset) -> Dataset:
        with name_scope("initial_state"):
            state, tensors = specs.encode(initial_state)
        function, _ = settled_function(scan_func, state, dataset.element_spec, new_state)
        return build("ScanDataset", function.result_spec[1], dataset, *tensors, f=function)

    return transform


def take_while(predicate: Callable[..., Any]) -> Transformation:
    """End before the first element for which `predicate` fails."""
    return lambda dataset: dataset._same_elements(
        "TakeWhileDataset", predicate=scalar_function(predicate, dataset.element_spec, dtypes.bool, "predicate")
    )


def unique() -> Transformation:
    """Drop the elements that have come before."""

    def transform(dataset: Dataset) -> Dataset:
        if getattr(dataset.element_spec, "dtype", None) not in (dtypes.int32, dtypes.int64, dtypes.string):
            raise TypeError("`unique` takes elements of one int32, int64 or string tensor.")
        return dataset._same_elements("UniqueDataset")

    return transform


def ignore_errors() -> Transformation:
    """Drop the elements that fail."""
    return lambda dataset: dataset._same_elements("IgnoreErrorsDataset")


def unbatch() -> Transformation:
    """Split each element into its rows."""
    return Dataset.unbatch


def enumerate_dataset(start: Any = 0) -> Transformation:
    """Pair each element with its number."""
    return lambda dataset: dataset.enumerate(start)


def dense_to_sparse_batch(batch_size: Any, row_shape: Any) -> Transformation:
    """Batch dense tensors of different shapes into a SparseTensor."""

    def transform(dataset: Dataset) -> Dataset:
        if not isinstance(dataset.element_spec, TensorSpec):
            raise TypeError(f"dense_to_sparse_batch takes elements of one tensor, not {dataset}.")
        sizes = row_shape
        if not ops.is_tensor(sizes):
            sizes = [-1 if d is None else d for d in (sizes.as_list() if isinstance(sizes, TensorShape) else sizes)]
        known = None if ops.is_tensor(sizes) else [None, *(None if d < 0 else d for d in sizes)]
        inputs = integer(batch_size, "batch_size"), integer(sizes, "row_shape")
        return build("DenseToSparseBatchDataset", SparseTensorSpec(known, dataset.output_types), dataset, *inputs)

    return transform


def parse_example_dataset(features: Any, num_parallel_calls: Any = 1) -> Transformation:
    """Parse each element, a vector of serialised Examples."""
    if not features:
        raise ValueError(f"Missing: features was {features}")
    return lambda dataset: dataset.map(lambda records: ops.parse_example(records, features), num_parallel_calls)


def prefetch_to_device(device: Any, buffer_size: Any = None) -> Transformation:
    """Prefetch. Elements reach a device when a step uses them there."""
    return lambda dataset: dataset.prefetch(buffer_size)


def copy_to_device(target_device: Any, source_device: Any = "/cpu:0") -> Transformation:
    """Keep the elements as they are: they reach a device when a step uses them there."""
    return lambda dataset: dataset
