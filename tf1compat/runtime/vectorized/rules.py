"""For common op types, how one NumPy call does the work of a node for a whole block of elements.

A rule gets arrays whose first dimension runs over the elements. It returns such arrays, or None to decline, and
the node then runs element by element. A rule need not check shapes: the shape rule has passed an element.
"""

import itertools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tf1compat.formats.files import read_bytes
from tf1compat.formats.images import jpeg
from tf1compat.graph.attribute_binding import bind_attributes
from tf1compat.graph.nodes import Operation
from tf1compat.graph.registry import ALL
from tf1compat.kernels.backend import Array
from tf1compat.kernels.datasets import blocks
from tf1compat.kernels.images import codecs
from tf1compat.kernels.io import examples
from tf1compat.kernels.io.handles import object_vector
from tf1compat.kernels.random import philox, seeded
from tf1compat.runtime import policy
from tf1compat.runtime.state import RunContext
from tf1compat.runtime.vectorized.cores import on_all_cores


class Uniform:
    """A value that all elements share."""

    __slots__ = ("value",)

    def __init__(self, value: Array) -> None:
        self.value = value


class Call(NamedTuple):
    """A node that is to run on `size` elements."""

    op: Operation
    size: int
    run: RunContext
    generators: dict[Operation, Any]  # the states of random nodes

    def kernel(self, *arrays: Array, **changes: Any) -> Any:
        """Apply the node's kernel, with some attributes changed."""
        assert self.op.kernel is not None
        attrs = self.op.attrs | changes
        return bind_attributes(self.op.kernel.compute, attrs, op=self.op, attrs=attrs, run=self.run)(np, *arrays)

    def spread(self, column: Any) -> Array:
        """Return a column as an array with a row per element."""
        if isinstance(column, Uniform):
            return np.broadcast_to(column.value, (self.size, *column.value.shape))
        return column


class Rule(NamedTuple):
    function: Callable[..., Any]
    shared: Sequence[int]  # inputs that must be the same for all elements; they come as that one value
    spreads: bool  # whether other inputs that are Same come as arrays too
    singly: bool  # whether it only saves overhead, and still makes each element apart


RULES: dict[str, Rule] = {}


def rule(op_types: str, shared: Sequence[int] = (), spreads: bool = True, singly: bool = False) -> Callable[[Any], Any]:
    """Register the decorated function for the space-separated op types."""

    def register(function: Any) -> Any:
        RULES.update(dict.fromkeys(op_types.split(), Rule(function, shared, spreads, singly)))
        return function

    return register


_REST = range(1, 4096)


def _behind(axis: Any) -> Any:
    """Return an element's axes as those of a block."""
    return axis + (axis >= 0)


def _lead(first: int, rest: Array) -> Array:
    return np.concatenate([np.full((1, *rest.shape[1:]), first, rest.dtype), rest])


@rule(
    "Abs Acos Acosh Add AddN AddV2 Asin Asinh Atan Atan2 Atanh BitwiseAnd BitwiseOr BitwiseXor Bucketize Cast Ceil "
    "CheckNumerics ClipByValue Complex ComplexAbs Conj Cos Cosh Div DivNoNan Elu Equal Erf Exp Expm1 Floor FloorDiv "
    "FloorMod Greater GreaterEqual Imag Invert IsFinite IsInf IsNan LeakyRelu LeftShift Less LessEqual Log Log1p "
    "LogicalAnd LogicalNot LogicalOr Maximum Minimum Mod Mul Neg NotEqual OnesLike Pow Real RealDiv Reciprocal Relu "
    "Relu6 RightShift Rint Round Rsqrt SelectV2 Sigmoid Sign Sin Sinh Softplus Sqrt Square SquaredDifference Sub Tan "
    "Tanh TruncateDiv TruncateMod ZerosLike",
    spreads=False,
)
def _elementwise(call: Call, *columns: Any) -> Any:
    rank = max(c.value.ndim if isinstance(c, Uniform) else c.ndim - 1 for c in columns)
    if not call.op.attrs.get("incompatible_shape_error", True):
        return None
    return call.kernel(
        *(
            c.value if isinstance(c, Uniform) else c.reshape(call.size, *[1] * (rank + 1 - c.ndim), *c.shape[1:])
            for c in columns
        )
    )


@rule(
    "AsString Bitcast DecodeBase64 DecodeCSV DecodeCompressed "
    "DecodePaddedRaw DecodeRaw HSVToRGB LogSoftmax RFFT FFT RGBToHSV RegexFullMatch RegexReplace Softmax "
    "StaticRegexFullMatch StaticRegexReplace StringLength StringLower StringStrip StringToHashBucket "
    "StringToHashBucketFast StringToHashBucketStrong StringToNumber StringUpper TopKV2",
    shared=_REST,
)
def _any_leading_dimensions(call: Call, x: Array, *others: Array) -> Any:
    return call.kernel(x, *others)


@rule("AdjustContrastv2 AdjustHue AdjustSaturation")
def _adjust(call: Call, images: Array, amounts: Array) -> Any:
    return call.kernel(images, amounts) if images.ndim == 4 else None


@rule("ReadFile")
def _read_files(call: Call, paths: Array) -> Any:
    return object_vector(map(read_bytes, paths.tolist()), call.size)


@rule("DecodeJpeg DecodePng", singly=True)
def _decode_images(call: Call, files: Array) -> Any:
    # Headers are read first, on one thread: threads that often want the GIL are slower than one alone.
    jobs = [codecs.decoder(data, call.op.attrs) for data in files.tolist()]
    first = jobs[0]()
    use_threads = policy.should_use_threads(first.nbytes, len(files), is_jpeg=files[0].startswith(jpeg.SIGNATURE))
    others = (on_all_cores if use_threads else map)(operator.call, jobs[1:])
    return (blocks.column_of([first, *others]),)


@rule("LookupTableFind LookupTableFindV2", shared=(0, 2))
def _lookup(call: Call, table: Array, keys: Array, default: Array) -> Any:
    return call.kernel(table, keys, default)


@rule("ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor", shared=(1,))
def _resize(call: Call, images: Array, size: Array) -> Any:
    resized = call.kernel(images.reshape(call.size * images.shape[1], *images.shape[2:]), size)
    return resized.reshape(*images.shape[:2], *resized.shape[1:])


@rule("Assert", spreads=False)
def _assert(call: Call, condition: Any, *data: Any) -> Any:
    return () if call.spread(condition).all() else None


@rule("Select")
def _select(call: Call, condition: Array, x: Array, y: Array) -> Any:
    return np.where(condition.reshape(*condition.shape, *[1] * (x.ndim - condition.ndim)), x, y)


@rule("All Any ArgMax ArgMin Cumprod Cumsum Max Mean Min Prod ReverseV2 Sum", shared=(1,))
def _along_axes(call: Call, x: Array, axes: Array) -> Any:
    return call.kernel(x, np.asarray(_behind(axes))) if x.ndim > 1 or not axes.size else None


@rule("Shape Size Rank")
def _measure(call: Call, x: Array) -> Any:
    return Uniform(np.asarray(call.kernel(x[0, ...]), call.op.outputs[0].dtype.numpy))


@rule("EnsureShape ExpandDims Reshape Squeeze", shared=(1,))
def _reshape(call: Call, x: Array, *others: Array) -> Any:
    return x.reshape(call.size, *np.shape(call.kernel(x[0, ...], *others)))


@rule("Transpose", shared=(1,))
def _transpose(call: Call, x: Array, order: Array) -> Any:
    turned = x.transpose(0, *_behind(order).tolist())
    if turned.ndim > 2 and turned.shape[-1] in (2, 3, 4):  # Planes to pixels: NumPy is slow along so short an axis.
        return np.stack(list(np.moveaxis(turned, -1, 0)), -1)
    return np.ascontiguousarray(turned)


@rule("Tile", shared=(1,))
def _tile(call: Call, x: Array, multiples: Array) -> Any:
    return call.kernel(x, _lead(1, multiples))


@rule("MirrorPad Pad PadV2", shared=(1, 2))
def _pad(call: Call, x: Array, paddings: Array, *filler: Array) -> Any:
    return call.kernel(x, _lead(0, paddings), *filler)


@rule("StridedSlice", shared=(1, 2, 3))
def _strided_slice(call: Call, x: Array, begin: Array, end: Array, strides: Array) -> Any:
    masks = {name: mask << 1 for name, mask in call.op.attrs.items() if name.endswith("_mask")}
    return call.kernel(x, _lead(0, begin), _lead(call.size, end), _lead(1, strides), **masks)


@rule("Slice", shared=(2,), spreads=False)
def _slice(call: Call, x: Any, begin: Any, size: Array) -> Any:
    if isinstance(begin, Uniform):
        return call.kernel(x, _lead(0, begin.value), _lead(-1, size))
    x = call.spread(x)
    if (size < 0).any() or (begin < 0).any():
        return None
    windows = np.lib.stride_tricks.sliding_window_view(x, size.tolist(), tuple(range(1, x.ndim)))  # type: ignore
    return windows[(np.arange(call.size), *begin.T)]


@rule("Pack Unpack")
def _pack(call: Call, *parts: Array) -> Any:
    return call.kernel(*parts, axis=_behind(call.op.attrs["axis"]))


@rule("ConcatV2", shared=(-1,))
@rule("SplitV", shared=(1, 2))
def _last_input_is_axis(call: Call, *inputs: Array) -> Any:
    return call.kernel(*inputs[:-1], np.asarray(_behind(inputs[-1]))) if inputs[0].ndim > 1 else None


@rule("Split", shared=(0,))
def _split(call: Call, axis: Array, x: Array) -> Any:
    return call.kernel(np.asarray(_behind(axis)), x)


@rule("OneHot", shared=(1, 2, 3))
def _one_hot(call: Call, indices: Array, *others: Array) -> Any:
    return call.kernel(indices, *others, axis=_behind(call.op.attrs["axis"]))


@rule("Fill", shared=(0,))
def _fill(call: Call, shape: Array, values: Array) -> Any:
    return np.broadcast_to(values.reshape(-1, *[1] * shape.size), (call.size, *shape.tolist()))


@rule("GatherV2", shared=(2,), spreads=False)
def _gather(call: Call, params: Any, indices: Any, axis: Array) -> Any:
    if call.op.attrs["batch_dims"]:
        return None
    if isinstance(params, Uniform):
        return np.moveaxis(call.kernel(params.value, indices, axis), int(axis) % params.value.ndim, 0)
    if isinstance(indices, Uniform):
        return call.kernel(params, indices.value, np.asarray(_behind(axis)))
    return call.kernel(params, indices, np.asarray(_behind(axis)), batch_dims=1)


@rule("MatMul", shared=(1,))
def _matmul(call: Call, a: Array, b: Array) -> Any:
    a = a.swapaxes(1, 2) if call.op.attrs["transpose_a"] else a
    product = call.kernel(a.reshape(call.size * a.shape[1], a.shape[2]), b, transpose_a=False)
    return product.reshape(*a.shape[:2], product.shape[1])


def _pieces(values: Array, counts: Array) -> Any:
    """Return a column that cuts `values` into runs."""
    if (counts == counts[0]).all():
        return values.reshape(len(counts), counts[0], *values.shape[1:])
    return [values[start:stop] for start, stop in itertools.pairwise([0, *np.cumsum(counts).tolist()])]


def _end_to_end(call: Call, *columns: Any) -> Any:
    """Apply an elementwise op to one column of short vectors, and to scalars."""
    ragged = [column for column in columns if isinstance(column, list)]
    others = [getattr(column, "value", column) for column in columns if not isinstance(column, list)]
    if not policy.should_join_elements(ragged[0][0].nbytes):
        return None
    if len(ragged) > 1 or any(other.ndim for other in others) or {row.ndim for row in ragged[0]} != {1}:
        return None
    values = np.concatenate(ragged[0])
    result = call.kernel(*(values if c is ragged[0] else getattr(c, "value", c) for c in columns))
    if getattr(result, "shape", None) != values.shape:
        return None
    counts = np.fromiter(map(len, ragged[0]), np.intp, call.size)
    return (_pieces(result.astype(call.op.outputs[0].dtype.numpy, copy=False), counts),)


def _ragged_strings(call: Call, *columns: Any) -> Any:
    return _end_to_end(call, *columns) if "String" in call.op.type else None


def _measure_each(call: Call, rows: list[Array]) -> Any:
    if len({row.ndim for row in rows}) > 1:
        return None
    return np.array(list(map(operator.attrgetter(_MEASURES[call.op.type]), rows)), np.int64)


_MEASURES = {"Shape": "shape", "Size": "size", "Rank": "ndim"}


@rule("StringSplit StringSplitV2", shared=(1,))
def _split_string(call: Call, strings: Array, separator: Array) -> Any:
    if strings.shape[1] != 1:
        return None
    indices, values, _ = call.kernel(strings.ravel(), separator)
    counts = np.bincount(indices[:, 0], minlength=call.size)
    return _pieces(indices * [0, 1], counts), _pieces(values, counts), np.stack([np.ones_like(counts), counts], 1)


@rule("SparseToDense", shared=(3,))
def _full_vectors(call: Call, indices: Any, shapes: Any, values: Any, default: Array) -> Any:
    """Pass on the values of sparse vectors that lack none, which is how a VarLenFeature is parsed."""
    if not isinstance(shapes, np.ndarray) or shapes.shape[1:] != (1,) or Uniform in (type(indices), type(values)):
        return None
    lengths = shapes[:, 0]
    expected = [((n, 1), (n,)) for n in lengths.tolist()]
    if [(a.shape, b.shape) for a, b in zip(indices, values)] != expected:
        return None
    return (values,) if (np.concatenate(indices)[:, 0] == examples.positions_within(lengths)[1]).all() else None


@rule("ParseSingleExample", shared=_REST)
def _parse_single_example(call: Call, records: Array, *defaults: Array) -> Any:
    layout: Any = examples.single_example_layout(call.op.attrs)
    sparse, dense = examples.parse_features(records.tolist(), *layout, defaults)  # type: ignore[call-arg]
    return (
        *(_pieces(examples.positions_within(counts)[1][:, None], counts) for _, counts in sparse),
        *(_pieces(*runs) for runs in sparse),
        *(counts[:, None] for _, counts in sparse),
        *(_pieces(*part) if isinstance(part, examples.Runs) else part for part in dense),
    )


@rule("ParseExample", shared=_REST)
def _parse_example(call: Call, records: Array, *others: Array) -> Any:
    # What is sparse or padded depends on its own batch.
    if call.op.attrs["sparse_types"] or not all(shape.is_fully_defined() for shape in call.op.attrs["dense_shapes"]):
        return None
    return [part.reshape(*records.shape, *part.shape[1:]) for part in call.kernel(records.ravel(), *others)]


@rule("RandomStandardNormal RandomUniform RandomUniformInt", shared=ALL)
def _random(call: Call, shape: Array, *bounds: Array) -> Any:
    op, count = call.op, math.prod(shape.tolist())
    dtype, state = op.outputs[0].dtype.numpy, call.generators[op]
    if not (op.attrs["seed"] or op.attrs["seed2"]):
        call.generators[op], drawn = call.kernel(state, _lead(call.size, shape), *bounds)
        return drawn
    if dtype.itemsize != 4 or not count or (bounds and bounds[0] >= bounds[1]):
        return None
    # Each run of a seeded node starts at its own place in TF's stream.
    starts = np.arange(call.size, dtype=np.uint64)[:, None] * np.uint64(count * seeded.RESERVED)
    words = philox.blocks(np, state, (starts + np.arange(-(-count // 4), dtype=np.uint64)).ravel()).ravel()
    call.generators[op] = philox.skipped(state, call.size * count * seeded.RESERVED)
    if bounds:
        drawn = words % np.uint32(int(bounds[1]) - int(bounds[0])) + bounds[0].astype(np.uint32)
    else:
        drawn = seeded.fractions(words, dtype) if op.type == "RandomUniform" else seeded.box_muller(np, words, dtype)
    return drawn.reshape(call.size, -1)[:, :count].reshape(call.size, *shape.tolist())


# What stands in for a rule where some column is a list, because its elements differ in shape.
RAGGED: dict[Any, Callable[..., Any]] = {
    _elementwise: _end_to_end,
    _lookup: _end_to_end,
    _any_leading_dimensions: _ragged_strings,
    _measure: _measure_each,
    _full_vectors: _full_vectors,
}
