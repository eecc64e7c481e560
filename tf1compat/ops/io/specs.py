"""Specs, which describe the elements of datasets, and how an element becomes a flat list of tensors."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import graph_of, name_scope
from tf1compat.graph.dtypes import DType
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape

# Unlike other nests, an element has only tuples and dictionaries as containers: a list is a tensor.


def _parts(structure: Any) -> list[Any] | None:
    is_container = isinstance(structure, tuple | Mapping) and not isinstance(structure, ops.SparseTensorValue)
    return nest.children(structure) if is_container else None


def leaves(structure: Any) -> list[Any]:
    """Return an element's components, in order."""
    parts = _parts(structure)
    return [structure] if parts is None else [leaf for part in parts for leaf in leaves(part)]


def arrange(like: Any, items: Iterable[Any]) -> Any:
    """Undo `leaves`, with other components."""
    remaining, parts = iter(items), _parts(like)
    return next(remaining) if parts is None else nest.rebuild(like, [arrange(part, remaining) for part in parts])


def each(function: Callable[[Any], Any], structure: Any) -> Any:
    """Apply `function` to every component."""
    return arrange(structure, map(function, leaves(structure)))


def leaves_up_to(like: Any, structure: Any) -> list[Any]:
    """Return the parts of `structure` that stand where `like` has its components."""
    wanted, found = _parts(like), _parts(structure)
    if wanted is None:
        return [structure]
    if found is None or isinstance(like, Mapping) != isinstance(structure, Mapping):
        raise TypeError(f"{structure!r:.300} must be nested as {like!r:.300} is.")
    if len(wanted) != len(found) or (isinstance(like, Mapping) and set(like) != set(structure)):
        raise ValueError(f"{structure!r:.300} must have the parts that {like!r:.300} has.")
    return [leaf for pair in zip(wanted, found) for leaf in leaves_up_to(*pair)]


def add_own_node(
    op_type: str, inputs: Sequence[Tensor], types: Sequence[DType], name: str | None = None, **attrs: Any
) -> Any:
    """Add a node of a type whose inputs and attributes are ours to choose."""
    return graph_of(inputs).create_op(op_type, inputs, types, name=name, attrs=attrs)


class TypeSpec:
    """What is known of a value before it is computed. In a dataset, each such value travels as one tensor."""

    dtype: Any
    shape: TensorShape

    @property
    def value_type(self) -> Any:
        raise NotImplementedError

    def _fields(self) -> tuple[Any, ...]:
        return self.shape, self.dtype

    def _carrier(self) -> tuple[DType, TensorShape]:
        """Return the type and shape of the tensor that carries such a value."""
        return dtypes.variant, TensorShape(None)

    def _encode(self, value: Any) -> Tensor:
        raise NotImplementedError

    def _encode_rows(self, value: Any) -> Tensor:
        """Return a tensor whose rows carry the rows of `value`."""
        return value

    def _decode(self, tensor: Tensor) -> Any:
        raise NotImplementedError

    def _from_component_specs(self, make_tensor: Callable[[TensorSpec], Tensor]) -> Any:
        """Return a value of this spec, made of `make_tensor(spec)` for each of its components."""
        raise TypeError(f"{self} is not supported in the signature of a tf.function.")

    def _with_shape(self, shape: Any) -> TypeSpec:
        raise TypeError(f"Elements of the kind {self} cannot be batched or unbatched.")

    def _legacy(self) -> tuple[Any, Any, Any]:
        """Return this component's entries in `output_types`, `output_shapes` and `output_classes`."""
        return self, self, self

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        """Tell whether one value could fit both this spec and the other."""
        other = spec_or_value if isinstance(spec_or_value, TypeSpec) else spec_of(spec_or_value)
        return type(other) is type(self) and are_compatible(self._fields()[:2], other._fields()[:2])

    def most_specific_compatible_type(self, other: TypeSpec) -> TypeSpec:
        """Return the narrowest spec that covers both."""
        if self == other:
            return self
        if type(other) is not type(self) or getattr(self, "dtype", 0) != getattr(other, "dtype", 1):
            raise ValueError(f"No spec covers both {self} and {other}.")
        return self._with_shape(self.shape.most_specific_compatible_shape(other.shape))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._fields()))})"


def are_compatible(a: Any, b: Any) -> bool:
    """Tell whether two nests have the same structure, and pairwise compatible leaves."""
    nested_alike = each(lambda _: None, a) == each(lambda _: None, b)
    return nested_alike and all(x.is_compatible_with(y) for x, y in zip(leaves(a), leaves(b)))


class TensorSpec(TypeSpec):
    """The shape and type of a tensor."""

    value_type = Tensor

    def __init__(self, shape: Any, dtype: Any = dtypes.float32, name: str | None = None) -> None:
        self.shape, self.dtype, self.name = TensorShape(shape), dtypes.as_dtype(dtype), name

    @classmethod
    def from_spec(cls, spec: Any, name: str | None = None) -> TensorSpec:
        """Return a copy of a spec, with another name if one is given."""
        return cls(spec.shape, spec.dtype, name or spec.name)

    @classmethod
    def from_tensor(cls, tensor: Any, name: str | None = None) -> TensorSpec:
        """Return a tensor's spec."""
        if not isinstance(tensor, Tensor):
            raise ValueError(f"`tensor` must be a tf.Tensor, not {type(tensor).__name__}.")
        return cls(tensor.shape, tensor.dtype, name or tensor.op.name)

    def _carrier(self) -> tuple[DType, TensorShape]:
        return self.dtype, self.shape

    def _encode(self, value: Any) -> Tensor:
        return value

    def _decode(self, tensor: Tensor) -> Any:
        tensor.set_shape(self.shape)
        return tensor

    def _with_shape(self, shape: Any) -> TypeSpec:
        return TensorSpec(shape, self.dtype)

    def _legacy(self) -> tuple[Any, Any, Any]:
        return self.dtype, self.shape, Tensor

    def __repr__(self) -> str:
        return f"TensorSpec(shape={self.shape}, dtype={self.dtype!r}, name={self.name!r})"


class SparseTensorSpec(TypeSpec):
    """The dense shape and the type of a SparseTensor."""

    def __init__(self, shape: Any = None, dtype: Any = dtypes.float32) -> None:
        self.shape, self.dtype = TensorShape(shape), dtypes.as_dtype(dtype)

    @property
    def value_type(self) -> Any:
        return ops.SparseTensor

    @classmethod
    def from_value(cls, value: Any) -> SparseTensorSpec:
        """Return the spec of a SparseTensor, or of a fetched one."""
        return cls(value.shape if hasattr(value, "shape") else value.dense_shape, value.values.dtype)

    def _encode(self, value: Any, op_type: str = "BoxSparse") -> Tensor:
        return add_own_node(op_type, value.components(), [dtypes.variant]).outputs[0]

    def _encode_rows(self, value: Any) -> Tensor:
        return self._encode(value, "BoxSparseRows")

    def _from_component_specs(self, make_tensor: Callable[[TensorSpec], Tensor]) -> Any:
        rank = self.shape.rank
        parts = TensorSpec([None, rank], dtypes.int64), TensorSpec([None], self.dtype), TensorSpec([rank], dtypes.int64)
        return ops.SparseTensor(*map(make_tensor, parts))

    def _decode(self, tensor: Tensor) -> Any:
        indices, values, shape = add_own_node("UnboxSparse", [tensor], [dtypes.int64, self.dtype, dtypes.int64]).outputs
        indices.set_shape([None, self.shape.rank])
        shape.set_shape([self.shape.rank])
        if self.shape.rank and any(sizes := self.shape.as_list()):
            shape = ops.stack(
                [shape[i] if size is None else ops.constant(size, dtypes.int64) for i, size in enumerate(sizes)]
            )
        return ops.SparseTensor(indices, values, shape)

    def _with_shape(self, shape: Any) -> TypeSpec:
        return SparseTensorSpec(shape, self.dtype)

    def _legacy(self) -> tuple[Any, Any, Any]:
        return self.dtype, self.shape, ops.SparseTensor


class IndexedSlicesSpec(TypeSpec):
    """The dense shape and the dtypes of an IndexedSlices."""

    value_type = IndexedSlices

    def __init__(
        self,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        indices_dtype: Any = dtypes.int64,
        dense_shape_dtype: Any = None,
        indices_shape: Any = None,
    ) -> None:
        self.shape, self.dtype = TensorShape(shape), dtypes.as_dtype(dtype)
        indices = TensorSpec(TensorShape(indices_shape).with_rank(1), indices_dtype)
        self._component_specs = [TensorSpec(indices.shape.concatenate(self.shape[1:]), dtype), indices]
        if dense_shape_dtype is not None:
            self._component_specs.append(TensorSpec([self.shape.rank], dense_shape_dtype))

    def _fields(self) -> tuple[Any, ...]:
        return self.shape, self.dtype, *self._component_specs[1:]

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        if isinstance(spec_or_value, IndexedSlices):
            return are_compatible(tuple(self._component_specs), tuple(spec_or_value.components()))
        return super().is_compatible_with(spec_or_value)

    def _from_component_specs(self, make_tensor: Callable[[TensorSpec], Tensor]) -> IndexedSlices:
        return IndexedSlices(*map(make_tensor, self._component_specs))


class TensorArraySpec(TypeSpec):
    """The element shape and type of a TensorArray, which travels stacked."""

    def __init__(
        self,
        element_shape: Any = None,
        dtype: Any = dtypes.float32,
        dynamic_size: bool = False,
        infer_shape: bool = True,
    ) -> None:
        self.shape, self.dtype = TensorShape(element_shape), dtypes.as_dtype(dtype)
        self._dynamic_size, self._infer_shape = dynamic_size, infer_shape

    @property
    def value_type(self) -> type:
        return ops.TensorArray

    @classmethod
    def from_value(cls, value: Any) -> TensorArraySpec:
        """Return a TensorArray's spec."""
        return cls(value.element_shape, value.dtype, value.dynamic_size, value._infer_shape)

    def _fields(self) -> tuple[Any, ...]:
        return self.shape, self.dtype, self._dynamic_size

    def _carrier(self) -> tuple[DType, TensorShape]:
        return self.dtype, TensorShape([None]).concatenate(self.shape)

    def _encode(self, value: Any) -> Tensor:
        return value.stack()

    def _decode(self, tensor: Tensor) -> Any:
        size = ops.shape(tensor)[0]
        array = ops.TensorArray(self.dtype, size, self._dynamic_size, clear_after_read=False, element_shape=self.shape)
        return array.unstack(tensor)

    def most_specific_compatible_type(self, other: TypeSpec) -> TypeSpec:
        if not isinstance(other, TensorArraySpec) or other.dtype != self.dtype:
            raise ValueError(f"No spec covers both {self} and {other}.")
        shape = self.shape.most_specific_compatible_shape(other.shape)
        return TensorArraySpec(shape, self.dtype, self._dynamic_size, self._infer_shape)


class Optional:
    """A value that may be absent, which is known only at run time."""

    def __init__(self, tensor: Tensor, value_structure: Any) -> None:
        self._variant_tensor, self.value_structure = tensor, value_structure
        self._type_spec = OptionalSpec(value_structure)

    @staticmethod
    def from_value(value: Any) -> Optional:
        """Return an Optional that holds `value`."""
        with name_scope("optional") as scope:
            spec, tensors = encode(value)
        types = [tensor.dtype.base_dtype for tensor in tensors]
        return Optional(
            add_own_node("OptionalFromValue", tensors, [dtypes.variant], scope, Toutput_types=types).outputs[0], spec
        )

    @staticmethod
    def none_from_structure(value_structure: Any) -> Optional:
        """Return an empty Optional."""
        return Optional(add_own_node("OptionalNone", [], [dtypes.variant]).outputs[0], value_structure)

    def has_value(self, name: str | None = None) -> Tensor:
        """Tell whether there is a value."""
        return add_own_node("OptionalHasValue", [self._variant_tensor], [dtypes.bool], name).outputs[0]

    def get_value(self, name: str | None = None) -> Any:
        """Return the value, or fail the run if there is none."""
        return element_from("OptionalGetValue", [self._variant_tensor], self.value_structure, name)


class OptionalSpec(TypeSpec):
    """The spec of an Optional."""

    value_type = Optional

    def __init__(self, value_structure: Any) -> None:
        self._value_structure = value_structure

    @staticmethod
    def from_value(value: Optional) -> OptionalSpec:
        """Return an Optional's spec."""
        return value._type_spec

    def _fields(self) -> tuple[Any, ...]:
        return (self._value_structure,)

    def _encode(self, value: Any) -> Tensor:
        return value._variant_tensor

    def _decode(self, tensor: Tensor) -> Any:
        return Optional(tensor, self._value_structure)


def spec_of(value: Any) -> TypeSpec:
    """Return the spec of one component."""
    if isinstance(value, ops.SparseTensor | ops.SparseTensorValue):
        return SparseTensorSpec.from_value(value)
    if isinstance(value, ops.TensorArray):
        return TensorArraySpec.from_value(value)
    return (
        value._type_spec
        if hasattr(value, "_type_spec")
        else TensorSpec(value.shape, dtypes.as_dtype(value.dtype).base_dtype)
    )


def normalize(element: Any) -> Any:
    """Return an element with each plain value made a tensor."""

    def converted(index: int, value: Any) -> Any:
        if isinstance(value, ops.SparseTensor | ops.SparseTensorValue):
            return value if isinstance(value, ops.SparseTensor) else ops.SparseTensor.from_value(value)
        if isinstance(value, ops.TensorArray):
            return value
        return value if hasattr(value, "_type_spec") else ops.convert_to_tensor(value, name=f"component_{index}")

    with name_scope("normalize_element"):
        return arrange(element, [converted(*pair) for pair in enumerate(leaves(element))])


def encode(element: Any) -> tuple[Any, list[Tensor]]:
    """Return an element's spec, and the tensors that carry it."""
    element = normalize(element)
    return each(spec_of, element), [spec_of(value)._encode(value) for value in leaves(element)]


def decode(spec: Any, tensors: Iterable[Tensor]) -> Any:
    """Undo `encode`."""
    return arrange(spec, [part._decode(tensor) for part, tensor in zip(leaves(spec), tensors)])


def layout(spec: Any) -> dict[str, Any]:
    """Return the attributes that describe the carriers of an element."""
    carriers = [part._carrier() for part in leaves(spec)]
    return {"output_types": [dtype for dtype, _ in carriers], "output_shapes": [shape for _, shape in carriers]}


def element_from(op_type: str, inputs: Sequence[Tensor], spec: Any, name: str | None = None, **attrs: Any) -> Any:
    """Add a node whose outputs are an element, and return that."""
    attrs |= layout(spec)
    return decode(spec, add_own_node(op_type, inputs, attrs["output_types"], name, **attrs).outputs)


def from_legacy(output_types: Any, output_shapes: Any = None, output_classes: Any = None) -> Any:
    """Return the spec that `output_types`, `output_shapes` and `output_classes` describe."""

    def matching(structure: Any) -> Iterator[Any]:
        return iter([None] * len(leaves(output_types)) if structure is None else leaves_up_to(output_types, structure))

    shapes, classes = matching(output_shapes), matching(output_classes)

    def spec(dtype: Any) -> TypeSpec:
        shape, cls = next(shapes), next(classes)
        if isinstance(dtype, TypeSpec):
            return dtype
        return (SparseTensorSpec if cls is ops.SparseTensor else TensorSpec)(shape, dtype)

    return each(spec, output_types)


class Described:
    """Something with an `element_spec`, which older programs read as three nests."""

    element_spec: Any

    @property
    def output_types(self) -> Any:
        return each(lambda spec: spec._legacy()[0], self.element_spec)

    @property
    def output_shapes(self) -> Any:
        return each(lambda spec: spec._legacy()[1], self.element_spec)

    @property
    def output_classes(self) -> Any:
        return each(lambda spec: spec._legacy()[2], self.element_spec)
