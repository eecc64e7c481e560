"""`tf.data.Iterator`, through which a session reads a dataset."""

import functools
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import executing_eagerly, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.registry import OpKind
from tf1compat.ops.io import specs
from tf1compat.ops.io.functions import Body
from tf1compat.ops.raw_ops import raw
from tf1compat.runtime.vectorized.programs import needed_nodes
from tf1compat.train.saving.saveables import SaveableObject, SaveSpec


def _new_handle(spec: Any, shared_name: str | None) -> Tensor:
    return raw.IteratorV2(shared_name=shared_name or "", container="", **specs.layout(spec))


class IteratorSaveable(SaveableObject):
    """An iterator's position in a checkpoint."""

    def __init__(self, handle: Tensor, name: str | None = None) -> None:
        name = name or handle.name
        position = specs.add_own_node("IteratorPosition", [handle], [dtypes.int64]).outputs[0]
        super().__init__(handle, [SaveSpec(position, "", f"{name}_POSITION")], name)

    def restore(self, restored_tensors: list[Tensor], restored_shapes: Any) -> Operation:
        return specs.add_own_node("IteratorSeek", [self.op, restored_tensors[0]], [])


class Iterator(specs.Described):
    """A position in a dataset, which lives in a session."""

    def __init__(
        self, iterator_resource: Tensor, initializer: Any, output_types: Any, output_shapes: Any, output_classes: Any
    ) -> None:
        self._iterator_resource, self._initializer = iterator_resource, initializer
        self.element_spec = specs.from_legacy(output_types, output_shapes, output_classes)
        if not iterator_resource.is_eager:  # A string handle keeps its iterator alive.
            self._string_handle = raw.IteratorToStringHandle(iterator_resource)
        iterator_resource.graph.add_to_collection("iterators", iterator_resource)

    @staticmethod
    def from_structure(
        output_types: Any, output_shapes: Any = None, shared_name: str | None = None, output_classes: Any = None
    ) -> Iterator:
        """Return an iterator that `make_initializer` can point at any dataset of such elements."""
        spec = specs.from_legacy(output_types, output_shapes, output_classes)
        return Iterator(_new_handle(spec, shared_name), None, spec, None, None)

    @staticmethod
    def from_string_handle(
        string_handle: Any, output_types: Any, output_shapes: Any = None, output_classes: Any = None
    ) -> Iterator:
        """Return the iterator whose `string_handle` is given at run time."""
        spec = specs.from_legacy(output_types, output_shapes, output_classes)
        text = ops.convert_to_tensor(string_handle, dtypes.string)
        return Iterator(raw.IteratorFromStringHandleV2(text, **specs.layout(spec)), None, spec, None, None)

    @property
    def initializer(self) -> Operation:
        if self._initializer is None:
            raise ValueError("Iterator does not have an initializer.")
        return self._initializer

    def make_initializer(self, dataset: Any, name: str | None = None) -> Operation:
        """Return an op that starts this iterator on `dataset`."""
        for ours, theirs in zip(
            specs.leaves(self.element_spec), specs.leaves_up_to(self.element_spec, dataset.element_spec)
        ):
            if not (isinstance(theirs, specs.TypeSpec) and ours.is_compatible_with(theirs)):
                raise TypeError(f"The iterator expects elements {self.element_spec}, not {dataset.element_spec}.")
        with name_scope(name, "make_initializer") as scope:
            return raw.MakeIterator(dataset._variant_tensor, self._iterator_resource, name=scope)

    def get_next(self, name: str | None = None) -> Any:
        """Return the tensors of an element: the next one at each run, and OutOfRangeError at the end."""
        return specs.element_from("IteratorGetNext", [self._iterator_resource], self.element_spec, name)

    def _gather_saveables_for_checkpoint(self) -> dict[str, Callable[..., SaveableObject]]:
        return {"ITERATOR": functools.partial(IteratorSaveable, self._iterator_resource)}

    def _make_optional_reader(self) -> Callable[[], specs.Optional]:
        """Return a function that reads the next element, for the loops that AutoGraph builds."""
        return functools.partial(get_next_as_optional, self)

    def string_handle(self, name: str | None = None) -> Tensor:
        """Return a string that stands for this iterator in its session."""
        return self._string_handle if name is None else raw.IteratorToStringHandle(self._iterator_resource, name=name)


def make_initializable_iterator(dataset: Any, shared_name: str | None = None) -> Iterator:
    """Return an iterator over `dataset`, which its `initializer` starts and restarts."""
    if executing_eagerly():
        raise RuntimeError("make_initializable_iterator is not supported in eager mode: iterate over the dataset.")
    return create_initializable_iterator(dataset, shared_name)


def create_initializable_iterator(dataset: Any, shared_name: str | None = None) -> Iterator:
    """Return an iterator with its initializer, which in eager mode has already run."""
    with dataset._variant_tensor.graph.as_default():
        rewrites = ops.constant(dataset.options()._rewrites(), dtypes.string, name="optimizations")
        optimized = specs.add_own_node("OptimizeDataset", [dataset._variant_tensor, rewrites], [dtypes.variant])
        source = specs.add_own_node("ModelDataset", optimized.outputs, [dtypes.variant]).outputs[0]
        handle = _new_handle(dataset.element_spec, shared_name)
        return Iterator(handle, raw.MakeIterator(source, handle), dataset.element_spec, None, None)


def make_one_shot_iterator(dataset: Any) -> Iterator:
    """Return an iterator that starts by itself. The dataset cannot use placeholders, variables or tables."""
    if executing_eagerly():
        return iter(dataset)  # type: ignore[return-value]
    source = dataset._variant_tensor
    for op in needed_nodes([source], ()):
        if (
            op.kind in (OpKind.PLACEHOLDER, OpKind.VARIABLE)
            or any(tensor.dtype is dtypes.resource for tensor in op.outputs)
            or any(isinstance(value, Body) and value.uses_variables for value in op.attrs.values())
        ):
            raise ValueError(
                f"A one-shot iterator's dataset cannot use placeholders, variables or lookup tables, as it does "
                f"through '{op.name}': use `Dataset.make_initializable_iterator()`.\n  {op.format_source_location()}"
            )
    attrs = {
        "dataset_factory": Body([], [source], 0, pure=False),
        "rewrites": dataset.options()._rewrites(),
        **specs.layout(dataset.element_spec),
    }
    with source.graph.as_default():
        handle = specs.add_own_node("OneShotIterator", [], [dtypes.resource], **attrs).outputs[0]
        return Iterator(handle, None, dataset.element_spec, None, None)


def get_next_as_optional(iterator: Iterator) -> specs.Optional:
    """Return the next element as an Optional, which is empty at the end."""
    handle, spec = iterator._iterator_resource, iterator.element_spec
    return specs.Optional(raw.IteratorGetNextAsOptional(handle, **specs.layout(spec)), spec)


def get_structure(dataset_or_iterator: Any) -> Any:
    """Return the spec of the elements."""
    if not isinstance(dataset_or_iterator, specs.Described):
        raise TypeError(f"Expected a Dataset or an Iterator, not {type(dataset_or_iterator)}.")
    return dataset_or_iterator.element_spec


def get_output_types(dataset_or_iterator: Any) -> Any:
    """Return the type of each component."""
    return dataset_or_iterator.output_types


def get_output_shapes(dataset_or_iterator: Any) -> Any:
    """Return the shape of each component."""
    return dataset_or_iterator.output_shapes


def get_output_classes(dataset_or_iterator: Any) -> Any:
    """Return the class of each component."""
    return dataset_or_iterator.output_classes
