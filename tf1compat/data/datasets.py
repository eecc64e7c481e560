"""`tf.data.Dataset`: its sources and transformations."""

import functools
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

from tf1compat import ops
from tf1compat.autograph.conversion import convert_if_enabled
from tf1compat.data import iterators
from tf1compat.data.eager_iterators import EagerIterator
from tf1compat.data.generators import Generator
from tf1compat.data.options import Options
from tf1compat.graph import dtypes, nest
from tf1compat.graph.constant_folding import constant_value, folded_shape
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.modes import modes
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import Dimension, TensorShape
from tf1compat.ops.core.constants import convert_n_to_tensor
from tf1compat.ops.io import specs
from tf1compat.ops.io.functions import Function
from tf1compat.ops.io.specs import TensorSpec, TypeSpec

AUTOTUNE = -1


def integer(value: Any, name: str) -> Tensor:
    """Return an argument as an int64 tensor."""
    return ops.convert_to_tensor(value, dtypes.int64, name)


def flag(value: Any, name: str = "drop_remainder") -> Tensor:
    """Return an argument as a bool tensor."""
    return ops.convert_to_tensor(value, dtypes.bool, name)


def seed_tensors(seed: Any) -> list[Tensor]:
    """Return a dataset's two seeds, in as many nodes as TF uses. Both are zero if it is to be unpredictable."""
    first, second = ops.get_seed(seed)
    first = integer(first or 0, "seed")
    if second is None:
        return [first, integer(0, "seed2")]
    with name_scope("seed2") as scope:
        second = ops.convert_to_tensor(second, dtypes.int64)
        both_zero = ops.logical_and(ops.equal(first, 0), ops.equal(second, 0))
        return [first, ops.where(both_zero, ops.constant(2**31 - 1, dtypes.int64), second, name=scope)]


def with_functions(inputs: Sequence[Any], attrs: dict[str, Any]) -> tuple[list[Tensor], dict[str, Any]]:
    """Return a node's inputs, followed by the outer tensors that its functions use, and its attributes."""
    functions = {name: value for name, value in sorted(attrs.items()) if isinstance(value, Function)}
    tensors = [getattr(value, "_variant_tensor", value) for value in inputs]
    tensors += [tensor for function in functions.values() for tensor in function.captured]
    return tensors, attrs | {name: function.body for name, function in functions.items()}


def build(op_type: str, spec: Any, *inputs: Any, **attrs: Any) -> Dataset:
    """Add a dataset node. Its inputs are datasets and tensors."""
    tensors, attrs = with_functions(inputs, attrs)
    dataset = from_variant(specs.add_own_node(op_type, tensors, [dtypes.variant], **attrs).outputs[0], spec)
    if chosen := [value._options for value in inputs if isinstance(value, Dataset) and value._options]:
        dataset._options = functools.reduce(Options.merge, chosen)
    return dataset


def from_variant(variant: Tensor, structure: Any) -> Dataset:
    """Return the dataset that a variant tensor stands for."""
    dataset = Dataset()
    dataset._variant_tensor, dataset.element_spec = variant, structure
    return dataset


def batched_spec(spec: Any, batch_size: Tensor, drop_remainder: Tensor | bool) -> Any:
    """Return the spec of batches. Their size is known only if no short one can come."""
    size = constant_value(batch_size) if constant_value(drop_remainder) else None
    return specs.each(lambda part: part._with_shape(TensorShape([size]).concatenate(part.shape)), spec)


def _row_spec(spec: Any) -> Any:
    def row(part: TypeSpec) -> TypeSpec:
        if part.shape.rank == 0:
            raise ValueError("Unbatching a tensor is only supported for rank >= 1")
        return part._with_shape(part.shape[1:])

    rows = specs.each(row, spec)
    functools.reduce(TensorShape.merge_with, [part.shape[:1] for part in specs.leaves(spec)])
    return rows


def _by_rows(element: Any) -> list[Tensor]:
    """Return for each component a tensor whose rows carry the component's rows."""
    return [specs.spec_of(value)._encode_rows(value) for value in specs.leaves(element)]


def scalar_function(function: Callable[..., Any], spec: Any, dtype: dtypes.DType, label: str) -> Function:
    """Build a function that must return one scalar of `dtype`."""
    built = Function(
        lambda *args: ops.convert_to_tensor(convert_if_enabled(function)(*args), preferred_dtype=dtype), spec
    )
    if not built.result_spec.is_compatible_with(TensorSpec([], dtype)):
        raise ValueError(f"`{label}` must return a scalar {dtype.name} tensor, not {built.result_spec}.")
    return built


def dataset_function(function: Callable[..., Any], spec: Any) -> tuple[Function, Any]:
    """Build a function that must return a dataset. Return it with the spec of that dataset's elements."""
    built = Function(function, spec)
    if not isinstance(built.result_spec, DatasetSpec):
        raise TypeError(f"The function must return a Dataset, not {built.result_spec}.")
    return built, built.result_spec._element_spec


def settled_function(
    function: Callable[..., Any], state: Any, spec: Any, new_state: Callable[[Any], Any]
) -> tuple[Function, Any]:
    """Build `function(state, element)`, loosening the state's spec until it covers the new state. Return both."""
    while True:
        built = Function(function, (state, spec))
        pairs = list(zip(specs.leaves(state), specs.leaves_up_to(state, new_state(built.result_spec))))
        if any(type(old) is not type(new) or old._carrier()[0] != new._carrier()[0] for old, new in pairs):
            raise TypeError(f"The new state, {new_state(built.result_spec)}, must have the types of the old, {state}.")
        loosened = specs.arrange(state, [old.most_specific_compatible_type(new) for old, new in pairs])
        if specs.leaves(loosened) == specs.leaves(state):
            return built, state
        state = loosened


def _padded_shape(shape: Any, spec: TypeSpec) -> tuple[Tensor, TensorShape]:
    try:
        whole = isinstance(shape, int | Dimension | TensorShape | None)
        known = TensorShape(shape if whole else [None if d == -1 else d for d in shape])
        tensor = ops.convert_to_tensor([-1 if d is None else d for d in known.as_list()], dtypes.int64)
    except TypeError:
        tensor = ops.convert_to_tensor(shape, preferred_dtype=dtypes.int64)
        if tensor.dtype is not dtypes.int64 or tensor.shape.rank not in (None, 1):
            raise TypeError(f"A padded shape must be a vector of int64, not {tensor}.") from None
        known = TensorShape(folded_shape(tensor))
    if None not in (known.rank, spec.shape.rank) and (
        known.rank != spec.shape.rank
        or any(None not in (a, b) and a < b for a, b in zip(known.as_list(), spec.shape.as_list()))
    ):
        raise ValueError(f"Elements of shape {spec.shape} cannot be padded to {known}.")
    return tensor, known


def _padding_value(value: Any, spec: TypeSpec) -> Tensor:
    if value is None:
        value = "" if spec.dtype is dtypes.string else spec.dtype.numpy.type(0)
    tensor = ops.convert_to_tensor(value, name="padding_value")
    if tensor.shape.rank:
        raise ValueError(f"A padding value must be a scalar, not {tensor}.")
    if tensor.dtype.base_dtype is not spec.dtype:
        raise TypeError(f"The padding value {tensor} must have its component's type, {spec.dtype.name}.")
    return tensor


def _format_structure(structure: Any, format_leaf: Callable[[Any], str]) -> str:
    """Return a nest's text as TF shows it, with an OrderedDict as the list of pairs that it was before Python 3.12."""

    def convert(item: Any) -> Any:
        children = nest.children(item) if isinstance(item, tuple | Mapping) else None
        if children is None:
            return format_leaf(item)
        rebuilt = nest.rebuild(item, list(map(convert, children)))
        return f"OrderedDict({list(rebuilt.items())})".replace("'", "") if type(item) is OrderedDict else rebuilt

    return str(convert(structure)).replace("'", "")


def _stack_datasets(component: Any) -> Any:
    """Return a (nested) list of datasets as one batch of them, and any other component unchanged."""
    first = component
    while isinstance(first, list) and first:
        first = first[0]
    if first is component or not isinstance(first, Dataset):
        return component
    rows = list(map(_stack_datasets, component))
    spec = functools.reduce(_merge_specs, [row.element_spec for row in rows])
    variants = ops.stack([row._variant_tensor for row in rows])
    return DatasetSpec(spec, [len(rows), *rows[0]._batch_shape])._decode(variants)


def _merge_specs(first: Any, second: Any) -> Any:
    """Return the narrowest spec that covers the elements of two datasets."""
    try:
        pairs = zip(specs.leaves(first), specs.leaves_up_to(first, second))
        return specs.arrange(first, [spec.most_specific_compatible_type(other) for spec, other in pairs])
    except ValueError:
        raise TypeError(f"Datasets to combine have different types: {first} and {second}") from None


class Dataset(specs.Described):
    """A sequence of elements, each a tensor or nested tuples and dictionaries of tensors."""

    _variant_tensor: Tensor
    _options: Options | None = None
    _batch_shape: Any = ()  # not empty where this object stands for a batch of datasets

    def _become(self, dataset: Dataset) -> None:
        vars(self).update(vars(dataset))

    @property
    def _type_spec(self) -> DatasetSpec:
        return DatasetSpec(self.element_spec, self._batch_shape)

    def __repr__(self) -> str:
        shapes, types = _format_structure(self.output_shapes, str), _format_structure(self.output_types, repr)
        name = "DatasetV1Adapter" if type(self) is Dataset else f"{type(self).__name__}V1"
        return f"<{name} shapes: {shapes}, types: {types}>"

    def __iter__(self) -> EagerIterator:
        return EagerIterator(self)

    def _make_optional_reader(self) -> Callable[[], specs.Optional]:
        return iterators.create_initializable_iterator(self)._make_optional_reader()

    @staticmethod
    def from_tensors(tensors: Any) -> Dataset:
        """Return a dataset of one element."""
        spec, carriers = specs.encode(specs.each(_stack_datasets, tensors))
        return build("TensorDataset", spec, *carriers)

    @staticmethod
    def from_tensor_slices(tensors: Any) -> Dataset:
        """Return a dataset of the rows of `tensors`."""
        element = specs.normalize(specs.each(_stack_datasets, tensors))
        return build("TensorSliceDataset", _row_spec(specs.each(specs.spec_of, element)), *_by_rows(element))

    @staticmethod
    def from_sparse_tensor_slices(sparse_tensor: Any) -> Dataset:
        """Return the indices, values and dense shape of each row of a SparseTensor."""
        if not isinstance(sparse_tensor, ops.SparseTensor):
            raise TypeError("`sparse_tensor` must be a tf.SparseTensor.")
        return Dataset.from_tensor_slices(sparse_tensor).map(lambda row: tuple(row.components()))

    @staticmethod
    def from_generator(generator: Any, output_types: Any, output_shapes: Any = None, args: Any = None) -> Dataset:
        """Return a dataset of what `generator(*args)` yields. It is called anew for each pass."""
        if not callable(generator):
            raise TypeError("`generator` must be callable.")
        spec = specs.from_legacy(output_types, output_shapes)
        tensors = convert_n_to_tensor(() if args is None else args, name="args")
        source = Generator(generator, spec)
        return Dataset.from_tensors(0).flat_map(lambda _: build("GeneratorDataset", spec, *tensors, generator=source))

    @staticmethod
    def range(*args: Any) -> Dataset:
        """Return a dataset of int64 numbers, as Python's `range` would give them."""
        if not 1 <= len(args) <= 3:
            raise ValueError(f"Dataset.range takes one to three arguments, not {len(args)}.")
        bounds = (0, *args, 1) if len(args) == 1 else (*args, 1)[:3]
        return build("RangeDataset", TensorSpec([], dtypes.int64), *map(integer, bounds, ("start", "stop", "step")))

    @staticmethod
    def zip(datasets: Any) -> Dataset:
        """Return a dataset whose elements pair those of a nest of datasets, until one ends."""
        if not all(isinstance(dataset, Dataset) for dataset in specs.leaves(datasets)):
            raise TypeError("Dataset.zip takes datasets in tuples or dictionaries, not in a list.")
        return build("ZipDataset", specs.each(lambda d: d.element_spec, datasets), *specs.leaves(datasets))

    @staticmethod
    def list_files(file_pattern: Any, shuffle: bool | None = None, seed: Any = None) -> Dataset:
        """Return a dataset of the paths that match some glob patterns, by default in random order."""
        with name_scope("list_files"):
            patterns = ops.convert_to_tensor(file_pattern, dtypes.string, "file_pattern")
            paths = ops.matching_files(patterns)
            found = ops.greater(ops.shape(paths)[0], 0, name="match_not_empty")
            message = ops.add("No files matched pattern: ", ops.reduce_join(patterns, separator=", "), name="message")
            with paths.graph.control_dependencies([ops.Assert(found, [message], 1, "assert_not_empty")]):
                paths = ops.identity(paths)
            dataset = Dataset.from_tensor_slices(paths)
            if shuffle is None or shuffle:
                return dataset.shuffle(ops.maximum(ops.shape(paths, out_type=dtypes.int64)[0], 1), seed)
            return dataset

    def _same_elements(self, op_type: str, *inputs: Any, **attrs: Any) -> Dataset:
        return build(op_type, self.element_spec, self, *inputs, **attrs)

    def apply(self, transformation_func: Callable[[Dataset], Dataset]) -> Dataset:
        """Return `transformation_func(self)`."""
        dataset = transformation_func(self)
        if not isinstance(dataset, Dataset):
            raise TypeError(f"`transformation_func` must return a Dataset, not {dataset!r}.")
        return dataset

    def batch(self, batch_size: Any, drop_remainder: Any = False) -> Dataset:
        """Stack consecutive elements."""
        inputs = integer(batch_size, "batch_size"), flag(drop_remainder)
        return build("BatchDatasetV2", batched_spec(self.element_spec, *inputs), self, *inputs)

    def padded_batch(
        self, batch_size: Any, padded_shapes: Any, padding_values: Any = None, drop_remainder: Any = False
    ) -> Dataset:
        """Stack consecutive elements, padded to `padded_shapes`; where that has None, to the batch's longest."""
        parts = specs.leaves(self.element_spec)
        if not all(isinstance(part, TensorSpec) for part in parts):
            raise TypeError("Only dense tensors can be padded. Sparse ones are batched by `batch`.")
        size = integer(batch_size, "batch_size")
        shapes = list(map(_padded_shape, specs.leaves_up_to(self.element_spec, padded_shapes), parts))
        given = [None] * len(parts) if padding_values is None else specs.leaves_up_to(self.element_spec, padding_values)
        fillers, drop = list(map(_padding_value, given, parts)), flag(drop_remainder)
        padded = specs.arrange(self.element_spec, [p._with_shape(s) for p, (_, s) in zip(parts, shapes)])
        spec = batched_spec(padded, size, drop)
        return build("PaddedBatchDatasetV2", spec, self, size, drop, *(tensor for tensor, _ in shapes), *fillers)

    def unbatch(self) -> Dataset:
        """Split each element into its rows."""
        spec = _row_spec(self.element_spec)
        return build("UnbatchDataset", spec, self.map(lambda *element: tuple(_by_rows(element))))

    def window(self, size: Any, shift: Any = None, stride: Any = 1, drop_remainder: Any = False) -> Dataset:
        """Return windows that start `shift` apart, each component of them a dataset of `size` elements."""
        sizes = map(integer, (size, size if shift is None else shift, stride), ("size", "shift", "stride"))
        return build("WindowDataset", specs.each(DatasetSpec, self.element_spec), self, *sizes, flag(drop_remainder))

    def cache(self, filename: Any = "") -> Dataset:
        """Keep the elements of the first whole pass, in memory or in a file."""
        return self._same_elements("CacheDataset", ops.convert_to_tensor(filename, dtypes.string, "filename"))

    def concatenate(self, dataset: Dataset) -> Dataset:
        """Follow these elements with those of `dataset`."""
        spec = _merge_specs(self.element_spec, dataset.element_spec)
        return build("ConcatenateDataset", spec, self, dataset)

    def enumerate(self, start: Any = 0) -> Dataset:
        """Pair each element with its number."""
        return Dataset.zip((Dataset.range(start, dtypes.int64.max), self))

    def filter(self, predicate: Callable[..., Any]) -> Dataset:
        """Keep the elements for which `predicate` holds."""
        function = scalar_function(predicate, self.element_spec, dtypes.bool, "predicate")
        return self._same_elements("FilterDataset", predicate=function)

    def map(self, map_func: Callable[..., Any], num_parallel_calls: Any = None) -> Dataset:
        """Apply a function to each element. A tuple is passed as several arguments."""
        function = Function(map_func, self.element_spec)
        if num_parallel_calls is None:
            return build("MapDataset", function.result_spec, self, f=function)
        threads = ops.convert_to_tensor(num_parallel_calls, dtypes.int32, "num_parallel_calls")
        return build("ParallelMapDataset", function.result_spec, self, threads, f=function)

    filter_with_legacy_function, map_with_legacy_function = filter, map

    def flat_map(self, map_func: Callable[..., Dataset]) -> Dataset:
        """Replace each element by the elements of the dataset that `map_func` makes of it."""
        function, spec = dataset_function(map_func, self.element_spec)
        return build("FlatMapDataset", spec, self, f=function)

    def interleave(
        self,
        map_func: Callable[..., Dataset],
        cycle_length: Any = AUTOTUNE,
        block_length: Any = 1,
        num_parallel_calls: Any = None,
    ) -> Dataset:
        """As `flat_map`, but take `block_length` elements in turn from each of `cycle_length` datasets."""
        function, spec = dataset_function(map_func, self.element_spec)
        sizes = integer(cycle_length, "cycle_length"), integer(block_length, "block_length")
        if num_parallel_calls is None:
            return build("InterleaveDataset", spec, self, *sizes, f=function)
        threads = integer(num_parallel_calls, "num_parallel_calls")
        return build("ParallelInterleaveDatasetV2", spec, self, *sizes, threads, f=function)

    def prefetch(self, buffer_size: Any) -> Dataset:
        """Keep `buffer_size` elements ready, on a thread."""
        return self._same_elements(
            "PrefetchDataset", integer(AUTOTUNE if buffer_size is None else buffer_size, "buffer_size")
        )

    def repeat(self, count: Any = None) -> Dataset:
        """Pass over the elements `count` times, or for ever."""
        return self._same_elements("RepeatDataset", integer(-1 if count is None else count, "count"))

    def shard(self, num_shards: Any, index: Any) -> Dataset:
        """Keep every `num_shards`-th element, from the one at `index` on."""
        return self._same_elements("ShardDataset", integer(num_shards, "num_shards"), integer(index, "index"))

    def shuffle(self, buffer_size: Any, seed: Any = None, reshuffle_each_iteration: bool | None = None) -> Dataset:
        """Draw each element at random from the next `buffer_size`."""
        inputs = integer(buffer_size, "buffer_size"), *seed_tensors(seed)
        anew = reshuffle_each_iteration is None or bool(reshuffle_each_iteration)
        if anew and modes.tf2 and ops.executing_eagerly() and any(inputs[1:]):
            # In TF 2 a seeded dataset gives each new iterator the next order, where TF 1 repeats the first.
            return self._same_elements("ShuffleDatasetAcrossIterators", *inputs, shared=SimpleNamespace())
        return self._same_elements("ShuffleDataset", *inputs, reshuffle_each_iteration=anew)

    def skip(self, count: Any) -> Dataset:
        """Drop the first `count` elements; -1 drops all."""
        return self._same_elements("SkipDataset", integer(count, "count"))

    def take(self, count: Any) -> Dataset:
        """Keep the first `count` elements; -1 keeps all."""
        return self._same_elements("TakeDataset", integer(count, "count"))

    def reduce(self, initial_state: Any, reduce_func: Callable[[Any, Any], Any]) -> Any:
        """Fold the elements into one state."""
        with name_scope("initial_state"):
            spec, tensors = specs.encode(initial_state)
        function, spec = settled_function(reduce_func, spec, self.element_spec, lambda result: result)
        inputs, attrs = with_functions([self, *tensors], {"f": function})
        return specs.element_from("ReduceDataset", inputs, spec, **attrs)

    def options(self) -> Options:
        """Return the options that were set on this dataset and its inputs."""
        return Options().merge(self._options or Options())

    def with_options(self, options: Options) -> Dataset:
        """Return this dataset with more options."""
        dataset = from_variant(self._variant_tensor, self.element_spec)
        dataset._options = self.options().merge(options)
        return dataset

    def make_one_shot_iterator(self) -> iterators.Iterator:
        """Return an iterator that starts by itself, and passes over the elements once."""
        return iterators.make_one_shot_iterator(self)

    def make_initializable_iterator(self, shared_name: str | None = None) -> iterators.Iterator:
        """Return an iterator that its `initializer` starts and restarts."""
        return iterators.make_initializable_iterator(self, shared_name)


class DatasetSpec(TypeSpec):
    """The spec of a dataset that is itself a component of an element."""

    value_type = Dataset

    def __init__(self, element_spec: Any, dataset_shape: Any = ()) -> None:
        self._element_spec, self.shape = element_spec, TensorShape(dataset_shape)

    @staticmethod
    def from_value(value: Dataset) -> DatasetSpec:
        """Return a dataset's spec."""
        return value._type_spec

    def _fields(self) -> tuple[Any, ...]:
        return self._element_spec, self.shape

    def _encode(self, value: Any) -> Tensor:
        return value._variant_tensor

    def _decode(self, tensor: Tensor) -> Any:
        dataset = from_variant(tensor, self._element_spec)
        dataset._batch_shape = self.shape
        return dataset

    def _with_shape(self, shape: Any) -> TypeSpec:
        return DatasetSpec(self._element_spec, shape)
