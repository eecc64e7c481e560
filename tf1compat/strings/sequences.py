"""Strings as sequences of characters or words."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.ragged.strings import map_innermost_rows, sparse_to_rows, split_elements
from tf1compat.ragged.tensor import RaggedTensor, convert_to_tensor_or_ragged_tensor, make_ragged


def _flat_rows(tensor: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the elements, where each innermost row starts, and the shape that the rows lie in."""
    if not tensor.static_shape:
        raise ValueError(f"The input needs a known rank of at least 1, and has shape {tensor.shape}.")
    shape = ops.shape(tensor)
    return ops.reshape(tensor, [-1]), ops.range(ops.reduce_prod(shape[:-1]) + 1) * shape[-1], shape[:-1]


def bytes_split(input: Any, name: str | None = None) -> Tensor:
    """Return a string's bytes as a vector of strings."""
    with name_scope(name, "StringsByteSplit", [input]):
        return split_elements(input, lambda vector: sparse_to_rows(*raw.StringSplit(vector, "")))[0]


def unicode_decode_with_offsets(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> tuple[Tensor, Tensor]:
    """Return a string's code points, and the byte at which each starts."""
    with name_scope(name, "UnicodeDecodeWithOffsets", [input]):
        options = input_encoding, errors, replacement_char, replace_control_characters
        codes, offsets = split_elements(input, lambda vector: raw.UnicodeDecodeWithOffsets(vector, *options))
        return codes, offsets


def unicode_decode(
    input: Any,
    input_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return a string's code points."""
    return unicode_decode_with_offsets(
        input, input_encoding, errors, replacement_char, replace_control_characters, name
    )[0]


def unicode_encode(
    input: Any, output_encoding: str, errors: str = "replace", replacement_char: int = 65533, name: str | None = None
) -> Tensor:
    """Make a string of each innermost row of code points."""
    with name_scope(name, "UnicodeEncode", [input]):
        codes = convert_to_tensor_or_ragged_tensor(input, dtypes.int32)
        if isinstance(codes, RaggedTensor):
            options = output_encoding, errors, replacement_char
            return map_innermost_rows(
                codes,
                lambda rows: raw.UnicodeEncode(rows.values, rows.row_splits, *options),
                lambda dense: unicode_encode(dense, *options),
            )
        flat, splits, outer = _flat_rows(codes)
        strings = ops.reshape(raw.UnicodeEncode(flat, splits, output_encoding, errors, replacement_char), outer)
        strings.set_shape(codes.shape[:-1])
        return strings


def unicode_split_with_offsets(
    input: Any, input_encoding: str, errors: str = "replace", replacement_char: int = 65533, name: str | None = None
) -> tuple[Tensor, Tensor]:
    """Return a string's characters, and the byte at which each starts."""
    with name_scope(name, "UnicodeSplitWithOffsets", [input]):
        codes, offsets = unicode_decode_with_offsets(input, input_encoding, errors, replacement_char)
        return unicode_encode(ops.expand_dims(codes, -1), input_encoding, errors, replacement_char), offsets


def unicode_split(
    input: Any, input_encoding: str, errors: str = "replace", replacement_char: int = 65533, name: str | None = None
) -> Tensor:
    """Return a string's characters."""
    return unicode_split_with_offsets(input, input_encoding, errors, replacement_char, name)[0]


def unicode_transcode(
    input: Any,
    input_encoding: str,
    output_encoding: str,
    errors: str = "replace",
    replacement_char: int = 65533,
    replace_control_characters: bool = False,
    name: str | None = None,
) -> Tensor:
    """Convert each string from one encoding to another."""
    return raw.UnicodeTranscode(
        input, input_encoding, output_encoding, errors, replacement_char, replace_control_characters, name=name
    )


def ngrams(
    data: Any,
    ngram_width: Any,
    separator: str = " ",
    pad_values: Any = None,
    padding_width: int | None = None,
    preserve_short_sequences: bool = False,
    name: str | None = None,
) -> Tensor:
    """Join each run of `ngram_width` neighbours along the last axis."""
    widths = list(ngram_width) if isinstance(ngram_width, list | tuple) else [ngram_width]
    if min(widths) < 1 or (padding_width is not None and (padding_width < 1 or pad_values is None)):
        raise ValueError("ngram_width and padding_width must be positive, and padding_width needs pad_values.")
    left, right = pad_values if isinstance(pad_values, list | tuple) else (pad_values or "",) * 2
    margin = 0 if pad_values is None else padding_width or -1
    with name_scope(name, "StringNGrams", [data]):
        options = separator, widths, left, right, margin, preserve_short_sequences

        def join_ragged(rows: RaggedTensor) -> RaggedTensor:
            return make_ragged(*raw.StringNGrams(rows.values, rows.row_splits, *options))

        def join_dense(tensor: Tensor) -> Tensor:
            flat, splits, outer = _flat_rows(tensor)
            return ops.reshape(raw.StringNGrams(flat, splits, *options).ngrams, ops.concat([outer, [-1]], 0))

        data = convert_to_tensor_or_ragged_tensor(data, dtypes.string)
        return map_innermost_rows(data, join_ragged, join_dense)
