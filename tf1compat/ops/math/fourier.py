"""Fourier transforms over the last one, two or three axes."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import folded_shape
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.constants import convert_to_tensor
from tf1compat.ops.raw_ops import raw


def last_sizes(x: Tensor, count: int) -> list[Any]:
    """Return the sizes of the last axes: numbers where they are known, and otherwise tensors."""
    x.shape.with_rank_at_least(count)
    known = (x.static_shape or (None,) * count)[-count:]
    return [ops.shape(x)[i - count] if size is None else size for i, size in enumerate(known)]


def pad_last_axes(x: Tensor, amounts: list[Any], value: Any = 0) -> Tensor:
    """Extend each of the last axes at its end."""
    ends = [[0, amount] for amount in amounts]
    if x.static_shape is not None:
        return ops.pad(x, [[0, 0]] * (len(x.static_shape) - len(ends)) + ends, constant_values=value)
    front = ops.zeros([ops.rank(x) - len(ends), 2], dtypes.int32)
    return ops.pad(x, ops.concat([front, ends], 0), constant_values=value)


def _larger(a: Any, b: Any) -> Any:
    return ops.maximum(a, b) if ops.is_tensor(a) or ops.is_tensor(b) else max(a, b)


def _real_transform(op_type: str, rank: int, x: Any, fft_length: Any, name: str | None) -> Tensor:
    inverse = op_type.startswith("I")
    with name_scope(name, op_type.lower(), [x, fft_length]) as scope:
        x = convert_to_tensor(x, dtypes.complex64 if inverse else dtypes.float32)
        sizes = last_sizes(x, rank)
        if fft_length is None:
            whole = [*sizes[:-1], _larger(0, 2 * (sizes[-1] - 1))] if inverse else sizes
            return getattr(raw, op_type)(x, convert_to_tensor(whole, dtypes.int32), name=scope)
        fft_length = convert_to_tensor(fft_length, dtypes.int32)
        fft_length.set_shape([rank])
        needed = [fft_length[i] if n is None else n for i, n in enumerate(folded_shape(fft_length) or ())]
        if inverse:
            needed[-1] = needed[-1] // 2 + 1
        # The op crops an input that is too long, but does not pad one that is too short.
        missing = [_larger(0, need - size) for need, size in zip(needed, sizes)]
        if any(ops.is_tensor(amount) or amount for amount in missing):
            x = pad_last_axes(x, missing)
        return getattr(raw, op_type)(x, fft_length, name=scope)


def fft(input: Any, name: str | None = None) -> Tensor:
    """Return the Fourier transform over the last axis."""
    return raw.FFT(input, name=name)


def ifft(input: Any, name: str | None = None) -> Tensor:
    """Undo the Fourier transform over the last axis."""
    return raw.IFFT(input, name=name)


def rfft(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """Return the non-redundant half of a real signal's Fourier transform over the last axis."""
    return _real_transform("RFFT", 1, input_tensor, fft_length, name)


def irfft(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """Undo `rfft`."""
    return _real_transform("IRFFT", 1, input_tensor, fft_length, name)


def fft2d(input: Any, name: str | None = None) -> Tensor:
    """Return the Fourier transform over the last two axes."""
    return raw.FFT2D(input, name=name)


def ifft2d(input: Any, name: str | None = None) -> Tensor:
    """Undo the Fourier transform over the last two axes."""
    return raw.IFFT2D(input, name=name)


def rfft2d(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """Return the non-redundant half of a real signal's Fourier transform over the last two axes."""
    return _real_transform("RFFT2D", 2, input_tensor, fft_length, name)


def irfft2d(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """Undo `rfft2d`."""
    return _real_transform("IRFFT2D", 2, input_tensor, fft_length, name)


def fft3d(input: Any, name: str | None = None) -> Tensor:
    """Return the Fourier transform over the last three axes."""
    return raw.FFT3D(input, name=name)


def ifft3d(input: Any, name: str | None = None) -> Tensor:
    """Undo the Fourier transform over the last three axes."""
    return raw.IFFT3D(input, name=name)


def rfft3d(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """Return the non-redundant half of a real signal's Fourier transform over the last three axes."""
    return _real_transform("RFFT3D", 3, input_tensor, fft_length, name)


def irfft3d(input_tensor: Any, fft_length: Any = None, name: str | None = None) -> Tensor:
    """Undo `rfft3d`."""
    return _real_transform("IRFFT3D", 3, input_tensor, fft_length, name)


def _rolled_halfway(x: Any, axes: Any, direction: int) -> Tensor:
    x = convert_to_tensor(x)
    axes = list(range(len(x.shape))) if axes is None else [axes] if isinstance(axes, int) else list(axes)
    return ops.roll(x, direction * (ops.stack([ops.shape(x)[axis] for axis in axes]) // 2), axes)


def fftshift(x: Any, axes: Any = None, name: str | None = None) -> Tensor:
    """Move the zero frequency to the middle of each axis."""
    with name_scope(name, "fftshift", [x]):
        return _rolled_halfway(x, axes, 1)


def ifftshift(x: Any, axes: Any = None, name: str | None = None) -> Tensor:
    """Undo `fftshift`."""
    with name_scope(name, "ifftshift", [x]):
        return _rolled_halfway(x, axes, -1)
