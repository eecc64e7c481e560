"""`tf.TensorShape` and `tf.Dimension`, and the plain tuples that stand behind them."""

import math
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tf1compat.graph.dtypes import DType
from tf1compat.graph.modes import modes

Shape = tuple[int | None, ...] | None  # None for an unknown rank, and for an unknown size.


def merge_sizes(a: int | None, b: int | None) -> int | None:
    """Return what two accounts of one dimension tell together."""
    if a is not None and b is not None and a != b:
        raise ValueError(f"Dimensions must be equal, but are {a} and {b}")
    return b if a is None else a


def merge_shapes(a: Shape, b: Shape) -> Shape:
    """Return what two accounts of one shape tell together."""
    if a is None or b is None:
        return b if a is None else a
    if not compatible(a, b):
        raise ValueError(f"Shapes {TensorShape(a)} and {TensorShape(b)} are not compatible")
    return tuple(y if x is None else x for x, y in zip(a, b))


def compatible(a: Shape, b: Shape) -> bool:
    """Tell whether some shape fits both."""
    if a is None or b is None or a == b:
        return True
    return len(a) == len(b) and all(x is None or y is None or x == y for x, y in zip(a, b))


def common_shape(a: Shape, b: Shape) -> Shape:
    """Return what is known of a tensor that has either shape."""
    if a is None or b is None or len(a) != len(b):
        return None
    return tuple(x if x == y else None for x, y in zip(a, b))


def is_known(shape: Shape) -> bool:
    """Tell whether rank and every size are known."""
    return shape is not None and None not in shape


def element_count(shape: Shape) -> int | None:
    """Return the number of elements, or None if it is unknown."""
    return math.prod(size or 0 for size in shape or ()) if is_known(shape) else None


def unwrap_scalar(value: Any) -> Any:
    """Return the element of a one-element array, which `int` and `float` accepted in NumPy 1; else `value`."""
    return value.item() if isinstance(value, np.ndarray) and value.size == 1 else value


def dimension_value(dimension: Any) -> int | None:
    """Return a Dimension or a number as an int, or None if it is unknown."""
    if dimension is None:
        return None
    if isinstance(dimension, Dimension):
        return dimension.value
    if isinstance(dimension, DType) or not (isinstance(dimension, str | bytes) or hasattr(dimension, "__int__")):
        raise TypeError(f"A dimension must be an integer or None, not {dimension!r}")
    value = int(unwrap_scalar(dimension))
    if not isinstance(dimension, str | bytes) and value != dimension:
        raise ValueError(f"Ambiguous dimension: {dimension}")
    if value < 0:
        raise ValueError(f"Dimension {value} must be >= 0")
    return value


def _lifted(function: Callable[[int, int], Any], wrap: bool = True, flip: bool = False) -> Callable[..., Any]:
    def method(self: Dimension, other: Any) -> Any:
        if wrap and type(other) is int and other < 0 and self.value is not None:
            size: int | None = other
        else:
            try:
                size = dimension_value(other)
            except TypeError, ValueError:
                return NotImplemented
        result = None
        if self.value is not None and size is not None:
            result = function(size, self.value) if flip else function(self.value, size)
        return Dimension(result) if wrap else result

    return method


class Dimension:
    """One size of a static shape. Arithmetic on an unknown size gives an unknown size."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = dimension_value(value)

    __add__ = __radd__ = _lifted(operator.add)
    __mul__ = __rmul__ = _lifted(operator.mul)
    __sub__, __rsub__ = _lifted(operator.sub), _lifted(operator.sub, flip=True)
    __floordiv__, __rfloordiv__ = _lifted(operator.floordiv), _lifted(operator.floordiv, flip=True)
    __div__ = __floordiv__  # Python 2's `/`
    __mod__, __rmod__ = _lifted(operator.mod), _lifted(operator.mod, flip=True)
    __eq__, __ne__ = _lifted(operator.eq, wrap=False), _lifted(operator.ne, wrap=False)
    __lt__, __le__ = _lifted(operator.lt, wrap=False), _lifted(operator.le, wrap=False)
    __gt__, __ge__ = _lifted(operator.gt, wrap=False), _lifted(operator.ge, wrap=False)

    def __index__(self) -> int:
        if self.value is None:
            raise TypeError("This dimension is unknown while the graph is built: use tf.shape for its size.")
        return self.value

    __int__ = __index__

    def is_compatible_with(self, other: Any) -> bool:
        """Tell whether the two could be the same size."""
        return compatible((self.value,), (dimension_value(other),))

    def assert_is_compatible_with(self, other: Any) -> None:
        """Raise ValueError unless the two could be the same size."""
        self.merge_with(other)

    def merge_with(self, other: Any) -> Dimension:
        """Return the better known of two compatible sizes."""
        return Dimension(merge_sizes(self.value, dimension_value(other)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Dimension, (self.value,)

    def __repr__(self) -> str:
        return f"Dimension({self.value})"

    def __str__(self) -> str:
        return "?" if self.value is None else str(self.value)


def to_shape_tuple(dims: Any) -> Shape:
    """Return anything that TensorShape takes as a plain tuple, or None."""
    if dims is None:
        return None
    if isinstance(dims, TensorShape):
        return dims.static_shape
    if isinstance(dims, str | bytes):
        raise TypeError(f"A shape must be a sequence of sizes, not the string {dims!r}.")
    if hasattr(dims, "unknown_rank"):
        return None if dims.unknown_rank else tuple(None if d.size == -1 else d.size for d in dims.dim)
    try:
        items = iter(dims)
    except TypeError:
        items = iter([dims])
    return tuple(d if type(d) is int and d >= 0 else dimension_value(d) for d in items)


def _caller_expects_integers() -> bool:
    """Return whether the code that is indexing a TensorShape gets TF 2's ints. Our builders always get Dimensions."""
    return modes.integer_dimensions and not sys._getframe(2).f_globals.get("__name__", "").startswith("tf1compat.")


class TensorShape:
    """What is known of a tensor's shape while the graph is built."""

    __slots__ = ("static_shape",)

    def __init__(self, dims: Any) -> None:
        self.static_shape = to_shape_tuple(dims)

    @property
    def rank(self) -> int | None:
        return None if self.static_shape is None else len(self.static_shape)

    ndims = rank

    @property
    def dims(self) -> list[Dimension] | None:
        return None if self.static_shape is None else [Dimension(d) for d in self.static_shape]

    _dims = dims

    def as_list(self) -> list[Any]:
        """Return the sizes as ints, with None for the unknown ones."""
        if self.static_shape is None:
            raise ValueError("as_list() is not defined on an unknown TensorShape.")
        return list(self.static_shape)

    def __len__(self) -> int:
        if self.static_shape is None:
            raise ValueError("Cannot take the length of shape with unknown rank.")
        return len(self.static_shape)

    def __bool__(self) -> bool:
        return self.static_shape is not None

    def __iter__(self) -> Iterator[Any]:
        if self.static_shape is None:
            raise ValueError("Cannot iterate over a shape with unknown rank.")
        return iter(self.static_shape) if _caller_expects_integers() else map(Dimension, self.static_shape)

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            size = None if self.static_shape is None else self.static_shape[key]
            return size if _caller_expects_integers() else Dimension(size)
        if self.static_shape is not None:
            return TensorShape(self.static_shape[key])
        if key.step is not None:
            raise ValueError("A shape of unknown rank cannot be sliced with a step.")
        start = key.start or 0
        return unknown_shape(None if key.stop is None or min(start, key.stop) < 0 else key.stop - start)

    def num_elements(self) -> int | None:
        """Return the number of elements, or None if it is unknown."""
        return element_count(self.static_shape)

    def merge_with(self, other: Any) -> TensorShape:
        """Return what the two shapes tell together."""
        return TensorShape(merge_shapes(self.static_shape, to_shape_tuple(other)))

    def concatenate(self, other: Any) -> TensorShape:
        """Return this shape followed by `other`."""
        more = to_shape_tuple(other)
        return TensorShape(None if self.static_shape is None or more is None else self.static_shape + more)

    __add__ = __concat__ = concatenate

    def __radd__(self, other: Any) -> TensorShape:
        return TensorShape(other).concatenate(self)

    def assert_same_rank(self, other: Any) -> None:
        """Raise ValueError if the ranks are known to differ."""
        self.with_rank(TensorShape(other).rank)

    def assert_has_rank(self, rank: int | None) -> None:
        """Raise ValueError if the rank is known to be another."""
        self.with_rank(rank)

    def with_rank(self, rank: int | None) -> TensorShape:
        """Return this shape, known to have `rank` dimensions."""
        if rank is not None and self.rank not in (None, rank):
            raise ValueError(f"Shape {self} must have rank {rank}")
        return self.merge_with(unknown_shape(rank))

    def with_rank_at_least(self, rank: int) -> TensorShape:
        """Return this shape, unless it is known to have fewer dimensions."""
        if self.rank is not None and self.rank < rank:
            raise ValueError(f"Shape {self} must have rank at least {rank}")
        return self

    def with_rank_at_most(self, rank: int) -> TensorShape:
        """Return this shape, unless it is known to have more dimensions."""
        if self.rank is not None and self.rank > rank:
            raise ValueError(f"Shape {self} must have rank at most {rank}")
        return self

    def is_compatible_with(self, other: Any) -> bool:
        """Tell whether some shape fits both."""
        return compatible(self.static_shape, to_shape_tuple(other))

    def assert_is_compatible_with(self, other: Any) -> None:
        """Raise ValueError unless some shape fits both."""
        if not self.is_compatible_with(other):
            raise ValueError(f"Shapes {self} and {other} are incompatible")

    def most_specific_compatible_shape(self, other: Any) -> TensorShape:
        """Return what is known of a tensor that has either shape."""
        return TensorShape(common_shape(self.static_shape, to_shape_tuple(other)))

    def is_fully_defined(self) -> bool:
        """Tell whether rank and every size are known."""
        return is_known(self.static_shape)

    def assert_is_fully_defined(self) -> None:
        """Raise ValueError unless rank and every size are known."""
        if not self.is_fully_defined():
            raise ValueError(f"Shape {self} is not fully defined")

    def as_proto(self) -> Any:
        """Return this shape as a TensorShapeProto."""
        from tf1compat.formats.messages import TensorShapeProto

        message = TensorShapeProto
        if self.static_shape is None:
            return message(unknown_rank=True)
        return message(dim=[message.Dim(size=-1 if d is None else d) for d in self.static_shape])

    def __eq__(self, other: object) -> bool:
        try:
            sizes = to_shape_tuple(other)
        except TypeError:
            return NotImplemented
        # An unknown size equals nothing, not even another unknown size.
        return self is other or (self.static_shape == sizes and None not in (sizes or ()))

    def __ne__(self, other: object) -> bool:
        try:
            sizes = to_shape_tuple(other)
        except TypeError:
            return NotImplemented
        if self.static_shape is None or sizes is None:
            raise ValueError("The inequality of unknown TensorShapes is undefined.")
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorShape, (self.dims,)

    def __repr__(self) -> str:
        return f"TensorShape({self.as_list() if modes.integer_dimensions and self else self.dims})"

    def __str__(self) -> str:
        if self.static_shape is None:
            return "<unknown>"
        if modes.integer_dimensions:
            return str(self.static_shape)
        return f"({', '.join(map(str, self))}{',' if len(self.static_shape) == 1 else ''})"


def as_shape(shape: Any) -> TensorShape:
    """Return `shape` as a TensorShape."""
    return shape if isinstance(shape, TensorShape) else TensorShape(shape)


def as_dimension(value: Any) -> Dimension:
    """Return `value` as a Dimension."""
    return Dimension(value)


def dimension_at_index(shape: TensorShape, index: int) -> Dimension:
    """Return one Dimension of a shape."""
    return shape[index]


def unknown_shape(rank: int | None = None, ndims: int | None = None) -> TensorShape:
    """Return a shape of which at most the rank is known."""
    rank = ndims if rank is None else rank
    return TensorShape(None if rank is None else [None] * rank)


def scalar() -> TensorShape:
    """Return the shape of a scalar."""
    return TensorShape([])


def vector(length: Any) -> TensorShape:
    """Return the shape of a vector."""
    return TensorShape([length])


def matrix(rows: Any, cols: Any) -> TensorShape:
    """Return the shape of a matrix."""
    return TensorShape([rows, cols])
