"""Functions on string tensors."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def _either(name: str, value: Any, other_name: str, other: Any) -> Any:
    if value is not None and other is not None:
        raise ValueError(f"Give either '{name}' or '{other_name}', not both.")
    return other if value is None else value


def as_string(
    input: Any,
    precision: int = -1,
    scientific: bool = False,
    shortest: bool = False,
    width: int = -1,
    fill: str = "",
    name: str | None = None,
) -> Tensor:
    """Write each number or boolean as text."""
    return raw.AsString(input, precision, scientific, shortest, width, fill, name=name)


def string_to_number(
    string_tensor: Any = None, out_type: Any = dtypes.float32, name: str | None = None, input: Any = None
) -> Tensor:
    """Read a number from each string."""
    return raw.StringToNumber(_either("input", input, "string_tensor", string_tensor), out_type=out_type, name=name)


def string_join(inputs: Any, separator: str = "", name: str | None = None) -> Tensor:
    """Concatenate the matching elements of several tensors."""
    return raw.StringJoin(inputs, separator=separator, name=name)


@dispatch_composites
def reduce_join(
    inputs: Any,
    axis: Any = None,
    keep_dims: bool | None = None,
    separator: str = "",
    name: str | None = None,
    reduction_indices: Any = None,
    keepdims: bool | None = None,
) -> Tensor:
    """Concatenate strings along axes, by default all."""
    keep = bool(_either("keepdims", keepdims, "keep_dims", keep_dims))
    axis = _either("axis", axis, "reduction_indices", reduction_indices)
    with name_scope(name, "ReduceJoin", [inputs, axis]):
        inputs = ops.convert_to_tensor(inputs)
        if axis is None and inputs.static_shape is None:
            axis = ops.range(ops.rank(inputs) - 1, -1, -1)
        elif axis is None:
            axis = ops.constant(np.arange(len(inputs.static_shape), dtype=np.int32)[::-1])
        return raw.ReduceJoin(inputs, axis, keep_dims=keep, separator=separator, name=name)


def unsorted_segment_join(
    inputs: Any, segment_ids: Any, num_segments: Any, separator: str = "", name: str | None = None
) -> Tensor:
    """Concatenate the strings that share a segment id."""
    return raw.UnsortedSegmentJoin(inputs, segment_ids, num_segments, separator=separator, name=name)


def _check_result_type(result_type: str) -> None:
    if result_type not in ("SparseTensor", "RaggedTensor"):
        raise ValueError(f"result_type must be 'SparseTensor' or 'RaggedTensor', not {result_type!r}.")


def _split_to_ragged(strings: Any, split_vector: Callable[[Tensor], Any]) -> Any:
    from tf1compat.ragged.strings import sparse_to_rows, split_elements

    return split_elements(strings, lambda vector: sparse_to_rows(*split_vector(vector)))[0]


def string_split(
    source: Any,
    sep: Any = None,
    skip_empty: bool = True,
    delimiter: Any = None,
    result_type: str = "SparseTensor",
    name: str | None = None,
) -> Any:
    """Split a vector of strings at any byte of `sep`, by default a space; an empty `sep` gives single bytes."""
    _check_result_type(result_type)
    sep = _either("sep", sep, "delimiter", delimiter)
    with name_scope(name, "StringSplit", [source]):
        sep = ops.convert_to_tensor(" " if sep is None else sep, dtypes.string)
        if result_type == "RaggedTensor":
            return _split_to_ragged(source, lambda vector: raw.StringSplit(vector, sep, skip_empty))
        return ops.SparseTensor(*raw.StringSplit(ops.convert_to_tensor(source, dtypes.string), sep, skip_empty))


def split(
    input: Any = None,
    sep: Any = None,
    maxsplit: int = -1,
    result_type: str = "SparseTensor",
    source: Any = None,
    name: str | None = None,
) -> Any:
    """Split a vector of strings as Python's `str.split` does."""
    _check_result_type(result_type)
    source = _either("input", input, "source", source)
    with name_scope(name, "StringSplit", [source]):
        if result_type == "RaggedTensor":
            return _split_to_ragged(
                source, lambda vector: raw.StringSplitV2(vector, "" if sep is None else sep, maxsplit=maxsplit)
            )
        source = ops.convert_to_tensor(source, dtypes.string, "input")
        sep = ops.convert_to_tensor("" if sep is None else sep, dtypes.string)
        return ops.SparseTensor(*raw.StringSplitV2(source, sep, maxsplit=maxsplit))


def string_strip(input: Any, name: str | None = None) -> Tensor:
    """Remove white space from both ends of each string."""
    return raw.StringStrip(input, name=name)


def lower(input: Any, encoding: str = "", name: str | None = None) -> Tensor:
    """Return each string in lower case."""
    return raw.StringLower(input, encoding=encoding, name=name)


def upper(input: Any, encoding: str = "", name: str | None = None) -> Tensor:
    """Return each string in upper case."""
    return raw.StringUpper(input, encoding=encoding, name=name)


def length(input: Any, name: str | None = None, unit: str = "BYTE") -> Tensor:
    """Count each string's bytes or UTF-8 characters."""
    return raw.StringLength(input, unit=unit, name=name)


def substr(input: Any, pos: Any, len: Any, name: str | None = None, unit: str = "BYTE") -> Tensor:
    """Take up to `len` bytes or characters of each string, from `pos` on."""
    return raw.Substr(input, pos, len, unit=unit, name=name)


def regex_full_match(input: Any, pattern: Any, name: str | None = None) -> Tensor:
    """Tell which strings match an RE2 pattern from start to end."""
    build = raw.StaticRegexFullMatch if isinstance(pattern, str | bytes) else raw.RegexFullMatch
    return build(input, pattern=pattern, name=name)


def regex_replace(
    input: Any, pattern: Any, rewrite: Any, replace_global: bool = True, name: str | None = None
) -> Tensor:
    """Replace the matches of an RE2 pattern."""
    fixed = isinstance(pattern, str | bytes) and isinstance(rewrite, str | bytes)
    build = raw.StaticRegexReplace if fixed else raw.RegexReplace
    return build(input, pattern=pattern, rewrite=rewrite, replace_global=replace_global, name=name)


def string_format(
    template: str, inputs: Any, placeholder: str = "{}", summarize: int = 3, name: str | None = None
) -> Tensor:
    """Fill a template's placeholders with summaries of tensors."""
    inputs = [inputs] if ops.is_tensor(inputs) else list(inputs)
    if template.count(placeholder) != len(inputs):
        raise ValueError(f"The template has {template.count(placeholder)} placeholders for {len(inputs)} tensors.")
    return raw.StringFormat(inputs, template=template, placeholder=placeholder, summarize=summarize, name=name)


def encode_base64(input: Any, pad: bool = False, name: str | None = None) -> Tensor:
    """Write each string in web-safe base64."""
    return raw.EncodeBase64(input, pad=pad, name=name)


def decode_base64(input: Any, name: str | None = None) -> Tensor:
    """Read web-safe base64, with or without padding."""
    return raw.DecodeBase64(input, name=name)


def string_to_hash_bucket(
    string_tensor: Any = None, num_buckets: Any = None, name: str | None = None, input: Any = None
) -> Tensor:
    """Assign each string a bucket by MurmurHash."""
    strings = _either("input", input, "string_tensor", string_tensor)
    return raw.StringToHashBucket(strings, num_buckets=num_buckets, name=name)


def string_to_hash_bucket_fast(input: Any, num_buckets: int, name: str | None = None) -> Tensor:
    """Assign each string a bucket by FarmHash."""
    return raw.StringToHashBucketFast(input, num_buckets=num_buckets, name=name)


def string_to_hash_bucket_strong(input: Any, num_buckets: int, key: Any, name: str | None = None) -> Tensor:
    """Assign each string a bucket by SipHash, under a key of two integers."""
    return raw.StringToHashBucketStrong(input, num_buckets=num_buckets, key=key, name=name)


def fingerprint(data: Any, method: Any = "farmhash64", name: str | None = None) -> Tensor:
    """Return eight bytes of hash for each row."""
    return raw.Fingerprint(data, method, name=name)
