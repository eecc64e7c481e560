"""Iterators, optional values, and the other ops that consume a dataset."""

import contextlib
import itertools
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from tf1compat.formats.record_file import RecordWriter
from tf1compat.graph import errors
from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, compatible
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.context import KernelContext
from tf1compat.kernels.datasets.blocks import elements
from tf1compat.kernels.datasets.recipes import Context, DatasetDefinition, closures
from tf1compat.kernels.datasets.workers import Worker
from tf1compat.kernels.io.handles import EFFECT, box, invalid, shared_resource, unbox
from tf1compat.kernels.shape_rules import scalar_shapes

INFINITE, UNKNOWN = -1, -2
_ON_HOST: dict[str, Any] = {"host_only": True, "pullback": NO_GRADIENT}


def _not_started() -> errors.OpError:
    message = "GetNext() failed because the iterator has not been initialized: run its initializer first."
    return errors.FailedPreconditionError(None, None, message)


class DatasetIterator:
    """A session's position in a dataset."""

    def __init__(self, op: Any, state: Any) -> None:
        self.op, self._state = op, state
        self.handle = f"iterator:{op.name}".encode()
        self.recipe: DatasetDefinition | None = None
        self.starting = threading.Lock()
        self._context: Context | None = None
        self._worker: Worker | None = None
        self._rewrites: Any = ()

    def start(self, recipe: DatasetDefinition, rewrites: Any = (), entropy: int = 0) -> None:
        """Begin a pass over a dataset."""
        source, ahead = recipe, 0
        if source.op.type == "ModelDataset":
            source, rewrites = source.arguments[0].arguments
            rewrites = [name.decode() for name in rewrites]
        if source.op.type == "PrefetchDataset":  # The iterator's own thread does its work.
            source, ahead = source.arguments
        context = Context(self._state).but(optimized="shuffle_and_repeat_fusion" in rewrites)
        context.entropy, self._rewrites = entropy or context.entropy, rewrites
        earlier = self._context, self._worker
        self.recipe, self._context, self._worker = recipe, context, Worker(source.open(context), ahead, source.pure)
        self._stop(*earlier)

    @staticmethod
    def _stop(context: Context | None, worker: Worker | None) -> None:
        if context and worker:
            context.cancelled.set()
            worker.stop()

    def next(self, run: KernelContext) -> list[Array] | None:
        """Return the next element, or None at the end."""
        while worker := self._worker:
            element = worker.next_element(run)
            if element is not None or worker is self._worker:
                return element
        raise _not_started()

    def position(self) -> list[int]:
        """Return what fixes the order of this pass, and how far it has come."""
        if self._context is None or self._worker is None:
            raise _not_started()
        return [self._context.entropy, self._worker.given]

    def seek(self, entropy: int, given: int, run: KernelContext) -> None:
        """Go to a `position`, by passing over the dataset again."""
        if self.recipe is None:
            raise _not_started()
        self.start(self.recipe, self._rewrites, entropy)
        for _ in range(given):
            run.check_alive()
            with contextlib.suppress(errors.OpError):
                if self.next(run) is None:
                    return

    def release(self) -> None:
        """Stop the pipeline's threads."""
        self._stop(self._context, self._worker)


def _declared_shapes(node: Node) -> list[Shape]:
    return [shape.static_shape for shape in node.attrs["output_shapes"]]


def _check_layout(found: dict[str, Any], wanted: dict[str, Any]) -> None:
    if wanted["output_types"] and found["output_types"] != wanted["output_types"]:
        raise invalid(f"The iterator gives {found['output_types']}, where {wanted['output_types']} is expected.")
    for given, shape in zip(found["output_shapes"], wanted["output_shapes"]):
        if not compatible(given.static_shape, shape.static_shape):
            raise invalid(f"The iterator gives the shape {given}, where {shape} is expected.")


@kernel("Iterator IteratorV2 OneShotIterator", infer_shape=scalar_shapes, **EFFECT)
def iterator(xp: Namespace, *, op: Any, run: KernelContext) -> Array:
    found = shared_resource(op, run, "iterator", lambda: DatasetIterator(op, run.state))
    if found.recipe is None and op.type == "OneShotIterator":
        with found.starting:
            if found.recipe is None:
                (dataset,) = closures(op, ())[1]["dataset_factory"].call(Context(run.state))
                found.start(unbox(dataset), op.attrs["rewrites"])
    return box(found)


@kernel("MakeIterator", **EFFECT)
def make_iterator(xp: Namespace, dataset: Array, handle: Array) -> tuple[()]:
    unbox(handle).start(unbox(dataset))
    return ()


@kernel("IteratorGetNext IteratorGetNextSync", infer_shape=_declared_shapes, **EFFECT)
def get_next(xp: Namespace, handle: Array, *, run: KernelContext) -> list[Array]:
    element = unbox(handle).next(run)
    if element is None:
        raise errors.OutOfRangeError(None, None, "End of sequence")
    return element


@kernel("IteratorPosition", infer_shape=lambda node: (2,), **EFFECT)
def position(xp: Namespace, handle: Array) -> Array:
    return np.array(unbox(handle).position(), np.int64)


@kernel("IteratorSeek", **EFFECT)
def seek(xp: Namespace, handle: Array, place: Array, *, run: KernelContext) -> tuple[()]:
    unbox(handle).seek(*place.tolist(), run)
    return ()


def _by_handle(run: KernelContext) -> dict[bytes, DatasetIterator]:
    return run.state.resource("iterators by handle", dict)


@kernel("IteratorToStringHandle", infer_shape=scalar_shapes, **EFFECT)
def to_string_handle(xp: Namespace, handle: Array, *, run: KernelContext) -> Array:
    _by_handle(run)[unbox(handle).handle] = unbox(handle)
    return box(unbox(handle).handle)


@kernel("IteratorFromStringHandle IteratorFromStringHandleV2", infer_shape=scalar_shapes, **EFFECT)
def from_string_handle(xp: Namespace, text: Array, *, op: Any, run: KernelContext) -> Array:
    found = _by_handle(run).get(unbox(text))
    if found is None:
        cls: Any = errors.NotFoundError if unbox(text).startswith(b"iterator:") else errors.InvalidArgumentError
        raise cls(None, None, f"{unbox(text)!r:.100} is not the string handle of an iterator of this session.")
    _check_layout(found.op.attrs, op.attrs)
    return box(found)


@kernel("IteratorGetNextAsOptional", infer_shape=scalar_shapes, **EFFECT)
def get_next_as_optional(xp: Namespace, handle: Array, *, run: KernelContext) -> Array:
    return box(unbox(handle).next(run))


@kernel("OptionalFromValue OptionalNone", infer_shape=scalar_shapes, **_ON_HOST)
def optional(xp: Namespace, *components: Array) -> Array:
    return box(list(components) or None)


@kernel("OptionalHasValue", infer_shape=scalar_shapes, **_ON_HOST)
def has_value(xp: Namespace, value: Array) -> Array:
    return np.bool_(unbox(value) is not None)


@kernel("OptionalGetValue", infer_shape=_declared_shapes, **_ON_HOST)
def get_value(xp: Namespace, value: Array) -> list[Array]:
    if unbox(value) is None:
        raise invalid("The given optional does not have a value.")
    return unbox(value)


def _all_elements(dataset: Array, context: Context, run: KernelContext) -> Iterator[list[Array]]:
    for element in elements(unbox(dataset).open(context)):
        run.check_alive()
        if isinstance(element, errors.OpError):
            raise element
        yield element


@kernel("ReduceDataset", infer_shape=_declared_shapes, **EFFECT)
def reduce(xp: Namespace, *inputs: Array, op: Any, run: KernelContext) -> list[Array]:
    (dataset, *state), attrs = closures(op, inputs)
    context = Context(run.state)
    for element in _all_elements(dataset, context, run):
        state = attrs["f"].call(context, *state, *element)
    return state


@kernel("DatasetToSingleElement", infer_shape=_declared_shapes, **EFFECT)
def single_element(xp: Namespace, dataset: Array, *, run: KernelContext) -> list[Array]:
    found = list(itertools.islice(_all_elements(dataset, Context(run.state), run), 2))
    if len(found) != 1:
        raise invalid("Dataset had more than one element." if found else "Dataset was empty.")
    return found[0]


@kernel("DatasetToTFRecord", **EFFECT)
def write_records(xp: Namespace, dataset: Array, path: Array, compression: Array, *, run: KernelContext) -> tuple[()]:
    with RecordWriter(unbox(path), unbox(compression)) as writer:
        for (record,) in _all_elements(dataset, Context(run.state), run):
            writer.write(unbox(record))
    return ()


_SAME_COUNT = "Map ParallelMap Shuffle Prefetch Cache Model Optimize"


def _count(recipe: DatasetDefinition) -> int:
    kind, given = (
        recipe.op.type.partition("Dataset")[0],
        [unbox(a) if getattr(a, "ndim", 1) == 0 else a for a in recipe.arguments],
    )
    if kind in ("Tensor", "TensorSlice", "Random"):
        return len(given[0]) if kind == "TensorSlice" else 1 if kind == "Tensor" else INFINITE
    if kind == "Range":
        return max(-((given[0] - given[1]) // given[2]), 0)
    counts = [_count(source) for source in given if isinstance(source, DatasetDefinition)]
    count = counts[0] if counts else UNKNOWN
    if kind in ("Repeat", "ShuffleAndRepeat"):
        times = given[-1]
        return 0 if 0 in (times, count) else INFINITE if times < 0 else count * times if count > 0 else count
    if UNKNOWN in counts or kind in _SAME_COUNT.split():
        return min(counts)
    if kind == "Zip":
        return min((n for n in counts if n != INFINITE), default=INFINITE)
    if kind == "Take":
        return min((n for n in (count, given[1]) if n >= 0), default=INFINITE)
    finite = {
        "Concatenate": lambda: sum(counts),
        "Skip": lambda: max(count - given[1], 0) if given[1] >= 0 else 0,
        "Shard": lambda: len(range(given[2], count, given[1])),
        "Window": lambda: len(range(0, count - given[4] * (given[1] - 1) * given[3], given[2])),
    } | dict.fromkeys(["Batch", "PaddedBatch"], lambda: count // given[1] if given[2] else -(-count // given[1]))
    finite["MapAndBatch"] = lambda: count // given[1] if given[3] else -(-count // given[1])
    return UNKNOWN if kind not in finite else INFINITE if INFINITE in counts else finite[kind]()


@kernel("DatasetCardinality", infer_shape=scalar_shapes, **_ON_HOST)
def cardinality(xp: Namespace, dataset: Array) -> Array:
    return np.int64(_count(unbox(dataset)))
