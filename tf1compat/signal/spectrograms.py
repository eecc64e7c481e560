"""Short-time Fourier transforms, the mel scale and cepstra."""

import math
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.math.fourier import irfft, last_sizes, pad_last_axes, rfft
from tf1compat.signal.cosine_transforms import dct
from tf1compat.signal.framing import frame, hann_window, overlap_and_add, scalar

Window = Callable[..., Tensor]


def _transform_length(fft_length: Any, frame_length: Any) -> Any:
    """Return `fft_length`, by default the first power of two that holds a frame."""
    if fft_length is not None:
        return scalar(fft_length, "fft_length")
    if isinstance(frame_length, int):
        return 1 << (frame_length - 1).bit_length()
    return ops.to_int32(2 ** ops.ceil(ops.log(ops.to_double(frame_length) - 0.25) / math.log(2)))


def stft(
    signals: Any,
    frame_length: Any,
    frame_step: Any,
    fft_length: Any = None,
    window_fn: Window | None = hann_window,
    pad_end: bool = False,
    name: str | None = None,
) -> Tensor:
    """Return the spectrum of each windowed frame: `[..., samples]` becomes `[..., frames, bins]`."""
    with name_scope(name, "stft", [signals, frame_length, frame_step]):
        length = scalar(frame_length, "frame_length")
        frames = frame(signals, length, frame_step, pad_end)
        if window_fn is not None:
            frames *= window_fn(length, dtype=frames.dtype)
        return rfft(frames, [_transform_length(fft_length, length)])


def inverse_stft(
    stfts: Any,
    frame_length: Any,
    frame_step: Any,
    fft_length: Any = None,
    window_fn: Window | None = hann_window,
    name: str | None = None,
) -> Tensor:
    """Turn spectra back into a signal. It undoes `stft` if the window is from `inverse_stft_window_fn`."""
    with name_scope(name, "inverse_stft", [stfts]):
        length = scalar(frame_length, "frame_length")
        transformed = _transform_length(fft_length, length)
        frames = pad_last_axes(irfft(stfts, [transformed]), [ops.maximum(0, length - transformed)])[..., :length]
        if window_fn is not None:
            frames *= window_fn(length, dtype=frames.dtype)
        return overlap_and_add(frames, frame_step)


def inverse_stft_window_fn(frame_step: Any, forward_window_fn: Window = hann_window, name: str | None = None) -> Window:
    """Return the window function with which `inverse_stft` undoes `stft`."""

    def window_fn(frame_length: Any, dtype: Any) -> Tensor:
        with name_scope(name, "inverse_stft_window_fn", [frame_step, frame_length]):
            forward = forward_window_fn(frame_length, dtype=dtype)
            phases = ops.range(frame_length) % frame_step
            return forward / ops.gather(ops.unsorted_segment_sum(ops.square(forward), phases, frame_step), phases)

    return window_fn


def _mels(hertz: Tensor) -> Tensor:
    return 1127.0 * ops.log(1.0 + hertz / 700.0)


def linear_to_mel_weight_matrix(
    num_mel_bins: Any = 20,
    num_spectrogram_bins: Any = 129,
    sample_rate: Any = 8000,
    lower_edge_hertz: Any = 125.0,
    upper_edge_hertz: Any = 3800.0,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    """Return the matrix of triangular filters that takes a spectrogram to the mel scale."""
    if num_mel_bins <= 0 or not dtypes.as_dtype(dtype).is_floating:
        raise ValueError(f"num_mel_bins must be positive and dtype a float, not {num_mel_bins} and {dtype!r}")
    highest = math.inf if ops.is_tensor(sample_rate) else sample_rate / 2
    if not 0 <= lower_edge_hertz < upper_edge_hertz <= highest:
        raise ValueError(f"The edges {lower_edge_hertz} and {upper_edge_hertz} must rise, between 0 and {highest} Hz")
    with name_scope(name, "linear_to_mel_weight_matrix"):
        zero, rate, low, high = (
            ops.cast(x, dtype) if ops.is_tensor(x) else ops.constant(x, dtype)
            for x in (0, sample_rate, lower_edge_hertz, upper_edge_hertz)
        )
        bins = _mels(ops.linspace(zero, rate / 2, num_spectrogram_bins))[:, None]
        edges = ops.linspace(_mels(low), _mels(high), num_mel_bins + 2)
        start, peak, end = edges[:-2], edges[1:-1], edges[2:]
        return ops.maximum(zero, ops.minimum((bins - start) / (peak - start), (end - bins) / (end - peak)))


def mfccs_from_log_mel_spectrograms(log_mel_spectrograms: Any, name: str | None = None) -> Tensor:
    """Return the mel-frequency cepstral coefficients, scaled as HTK does."""
    with name_scope(name, "mfccs_from_log_mel_spectrograms", [log_mel_spectrograms]):
        x = ops.convert_to_tensor(log_mel_spectrograms, dtypes.float32)
        if x.static_shape and x.static_shape[-1] == 0:
            raise ValueError(f"{x.name} has no mel bins.")
        return dct(x) * ops.rsqrt(ops.to_float(last_sizes(x, 1)[0]) * 2.0)
