"""Cutting signals into overlapping frames, windowing them, and putting them together again."""

import math
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.math.fourier import last_sizes


def scalar(value: Any, label: str) -> Any:
    """Return an integer argument as a Python number if the graph fixes it, and otherwise as a tensor."""
    tensor = ops.convert_to_tensor(value, name=label)
    tensor.shape.assert_has_rank(0)
    known = constant_value(tensor)
    return tensor if known is None else int(known)


def _raised_cosine(length: Any, periodic: Any, dtype: Any, middle: float) -> Tensor:
    if not dtypes.as_dtype(dtype).is_floating:
        raise ValueError(f"A window must have a floating-point type, not {dtype!r}")
    length = scalar(length, "window_length")
    # In TF, `periodic` changes only windows of even length.
    period = ops.cast(length - 1 + ops.cast(periodic, dtypes.int32) * (1 - length % 2), dtype)
    phases = 2 * math.pi * ops.cast(ops.range(length), dtype) / ops.maximum(period, 1)
    window = middle - (1 - middle) * ops.cos(phases)
    return ops.where(ops.equal(length, 1), ops.ones_like(window), window)


def hann_window(
    window_length: Any, periodic: Any = True, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """Return a raised cosine that falls to zero at its ends."""
    with name_scope(name, "hann_window", [window_length, periodic]):
        return _raised_cosine(window_length, periodic, dtype, 0.5)


def hamming_window(
    window_length: Any, periodic: Any = True, dtype: Any = dtypes.float32, name: str | None = None
) -> Tensor:
    """Return a raised cosine that falls to 0.08 at its ends."""
    with name_scope(name, "hamming_window", [window_length, periodic]):
        return _raised_cosine(window_length, periodic, dtype, 0.54)


def _positions(count: Any, length: Any, step: Any) -> Tensor:
    """Return where in the signal each sample of each frame lies."""
    return ops.range(count)[:, None] * step + ops.range(length)


def frame(
    signal: Any,
    frame_length: Any,
    frame_step: Any,
    pad_end: bool = False,
    pad_value: Any = 0,
    axis: Any = -1,
    name: str | None = None,
) -> Tensor:
    """Replace an axis by two: the frames, and the samples in each."""
    with name_scope(name, "frame", [signal, frame_length, frame_step, pad_value]):
        signal = ops.convert_to_tensor(signal, name="signal")
        signal.shape.with_rank_at_least(1)
        length, step, axis = (
            scalar(frame_length, "frame_length"),
            scalar(frame_step, "frame_step"),
            scalar(axis, "axis"),
        )
        size = signal.static_shape[axis] if signal.static_shape and isinstance(axis, int) else None
        size = ops.shape(signal)[axis] if size is None else size
        if pad_end:
            count, rank = -(-size // step), ops.rank(signal)
            missing = ops.maximum(0, length + step * (count - 1) - size)
            widths = ops.one_hot(axis % rank, rank, dtype=dtypes.int32)[:, None] * ops.stack([0, missing])
            unpadded, signal = signal, ops.pad(signal, widths, constant_values=pad_value)
            if unpadded.static_shape is not None and isinstance(axis, int):
                sizes = list(unpadded.static_shape)
                sizes[axis] = None
                signal.set_shape(sizes)
        else:
            count = ops.maximum(0, 1 + (size - length) // step)
        return ops.gather(signal, _positions(count, length, step), axis=axis)


def overlap_and_add(signal: Any, frame_step: Any, name: str | None = None) -> Tensor:
    """Lay the frames of the last two axes `frame_step` apart, and add them into one signal."""
    with name_scope(name, "overlap_and_add", [signal, frame_step]):
        signal, step = ops.convert_to_tensor(signal, name="signal"), scalar(frame_step, "frame_step")
        count, length = last_sizes(signal, 2)
        total, batch = length + step * (count - 1), ops.shape(signal)[:-2]
        frames = ops.transpose(ops.reshape(signal, [ops.reduce_prod(batch), count, length]), [1, 2, 0])
        sums = ops.unsorted_segment_sum(frames, _positions(count, length, step), total)
        return ops.reshape(ops.transpose(sums), ops.concat([batch, [total]], 0))
