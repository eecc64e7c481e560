"""Summaries in the tensor formats of TensorBoard's plugins."""

from collections.abc import Callable
from typing import Any

from tf1compat import audio as _audio
from tf1compat import image as _image
from tf1compat import ops
from tf1compat.compat.v2.summary.writing import summary_scope, write
from tf1compat.formats import messages
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor

_DEFAULT_BUCKET_COUNT = 30
_WAV_ENCODING = b"\x10\x0b"  # a serialized AudioPluginData


def _write_for_plugin(
    plugin: str, name: str, compute: Callable[[], Any], step: Any, description: str | None, content: bytes = b""
) -> Tensor:
    plugin_data = {"plugin_name": plugin, "content": content}
    metadata = messages.SummaryMetadata(summary_description=description, plugin_data=plugin_data)
    with summary_scope(name) as (tag, _):
        return write(tag, compute, step, metadata)


def scalar(name: str, data: Any, step: Any = None, description: str | None = None) -> Tensor:
    """Write one number."""
    value = ops.ensure_shape(ops.cast(data, dtypes.float32), ())
    return _write_for_plugin("scalars", name, lambda: value, step, description)


def text(name: str, data: Any, step: Any = None, description: str | None = None) -> Tensor:
    """Write a tensor of strings."""
    return _write_for_plugin("text", name, lambda: ops.convert_to_tensor(data, dtypes.string), step, description)


def _compute_buckets(data: Any, bucket_count: Any) -> Tensor:
    """Return a row of left edge, right edge and count for each bucket."""
    values = ops.cast(ops.reshape(data, [-1]), dtypes.float64)
    low, high = ops.reduce_min(values), ops.reduce_max(values)

    def count_values() -> Tensor:
        offsets = ops.floor((values - low) / ((high - low) / ops.cast(bucket_count, dtypes.float64)))
        indices = ops.minimum(ops.cast(offsets, dtypes.int32), bucket_count - 1)
        counts = ops.unsorted_segment_sum(ops.ones_like(values), indices, bucket_count)
        edges = ops.linspace(low, high, bucket_count + 1)
        return ops.stack([edges[:-1], edges[1:], counts], 1)

    def count_constant() -> Tensor:
        row = ops.stack([low - 0.5, low + 0.5, ops.cast(ops.size(values), dtypes.float64)])
        return ops.expand_dims(row, 0)[: ops.minimum(ops.size(values), 1)]

    return ops.cond(high > low, count_values, count_constant)


def histogram(name: str, data: Any, step: Any = None, buckets: Any = None, description: str | None = None) -> Tensor:
    """Write the distribution of a tensor's values."""
    bucket_count = _DEFAULT_BUCKET_COUNT if buckets is None else buckets
    return _write_for_plugin("histograms", name, lambda: _compute_buckets(data, bucket_count), step, description)


def image(name: str, data: Any, step: Any = None, max_outputs: Any = 3, description: str | None = None) -> Tensor:
    """Write the first images of a batch; floats are in [0, 1]."""

    def encode() -> Tensor:
        images = _image.convert_image_dtype(ops.convert_to_tensor(data)[:max_outputs], dtypes.uint8, saturate=True)
        width_and_height = ops.as_string(ops.shape(images)[2:0:-1])
        return ops.concat([width_and_height, ops.map_fn(_image.encode_png, images, dtypes.string)], 0)

    return _write_for_plugin("images", name, encode, step, description)


def audio(
    name: str,
    data: Any,
    sample_rate: Any,
    step: Any = None,
    max_outputs: Any = 3,
    encoding: str | None = None,
    description: str | None = None,
) -> Tensor:
    """Write the first clips of a batch."""
    if encoding not in (None, "wav"):
        raise ValueError(f"encoding must be 'wav', not {encoding!r}.")

    def encode() -> Tensor:
        clips = ops.convert_to_tensor(data)[:max_outputs]
        files = ops.map_fn(lambda clip: _audio.encode_wav(clip, sample_rate), clips, dtypes.string)
        return ops.stack([files, ops.fill(ops.shape(files), "")], 1)

    return _write_for_plugin("audio", name, encode, step, description, _WAV_ENCODING)
