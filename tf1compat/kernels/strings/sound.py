"""Sound files, and the spectrograms and cepstra that speech models start from."""

from typing import Any

import numpy as np

from tf1compat.formats import sound_files
from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.io.handles import box, unbox
from tf1compat.kernels.shape_rules import with_rank


def _decoded_shapes(node: Node) -> list[Shape]:
    with_rank(node.shapes[0], 0)
    sizes = (node.attrs["desired_samples"], node.attrs["desired_channels"])
    if min(sizes) < -1:
        raise ValueError("desired_samples and desired_channels must be sizes, or -1")
    return [tuple(None if size < 0 else size for size in sizes), ()]


@kernel("DecodeWav", infer_shape=_decoded_shapes, pullback=NO_GRADIENT)
def decode_wav(xp: Namespace, contents: Array, *, desired_channels: int, desired_samples: int) -> Any:
    clip, sample_rate = sound_files.decode_wav(unbox(contents))
    if desired_channels >= 0:
        clip = clip.take(np.arange(desired_channels), 1, mode="clip")
    if desired_samples >= 0:
        clip = np.pad(clip[:desired_samples], [(0, max(desired_samples - len(clip), 0)), (0, 0)])
    return clip, np.int32(sample_rate)


def _encoded_shape(node: Node) -> Shape:
    with_rank(node.shapes[0], 2)
    return with_rank(node.shapes[1], 0)


@kernel("EncodeWav", infer_shape=_encoded_shape, pullback=NO_GRADIENT)
def encode_wav(xp: Namespace, clip: Array, sample_rate: Array) -> Array:
    if sample_rate < 1 or not clip.size:
        raise ValueError(f"Cannot make a WAV of shape {list(clip.shape)} at {sample_rate} Hz")
    return box(sound_files.encode_wav(clip, int(sample_rate)))


def _transform_length(window: int) -> int:
    return 1 << (window - 1).bit_length()


def _spectrogram_shape(node: Node) -> Shape:
    (samples, channels), window, stride = with_rank(node.shapes[0], 2), node.attrs["window_size"], node.attrs["stride"]
    if window < 2 or stride < 1:
        raise ValueError("window_size must be at least 2, and stride at least 1")
    frames = None if samples is None else max((samples - window) // stride + 1, 0)
    return channels, frames, _transform_length(window) // 2 + 1


@kernel("AudioSpectrogram", infer_shape=_spectrogram_shape, pullback=NO_GRADIENT)
def spectrogram(xp: Namespace, clip: Array, *, window_size: int, stride: int, magnitude_squared: bool) -> Array:
    places = np.arange(0, len(clip) - window_size + 1, stride)[:, None] + np.arange(window_size)
    spectra = xp.fft.rfft(clip.T[:, places] * np.hanning(window_size + 1)[:-1], _transform_length(window_size))
    power = spectra.real**2 + spectra.imag**2
    return power if magnitude_squared else xp.sqrt(power)


def _mel_filters(bins: int, sample_rate: int, count: int, lowest: float, highest: float) -> np.ndarray:
    """Return [bins, count] triangles, evenly spaced in mels."""
    spacing, places = sample_rate / 2 / (bins - 1), np.arange(bins)
    low, high = np.log1p(lowest / 700), np.log1p(highest / 700)
    steps = (np.log1p(places * spacing / 700) - low) / (high - low) * (count + 1)
    used = (places >= int(1.5 + lowest / spacing)) & (places <= int(highest / spacing))
    return np.maximum(1 - np.abs(steps[:, None] - np.arange(1, count + 1)), 0) * used[:, None]


def _cepstrum_shape(node: Node) -> Shape:
    return (*with_rank(node.shapes[0], 3)[:2], node.attrs["dct_coefficient_count"])


@kernel("Mfcc", infer_shape=_cepstrum_shape, static_inputs=(1,), pullback=NO_GRADIENT)
def cepstrum(xp: Namespace, power: Array, sample_rate: Array, *, attrs: dict[str, Any]) -> Array:
    count, kept = attrs["filterbank_channel_count"], attrs["dct_coefficient_count"]
    lowest, highest = attrs["lower_frequency_limit"], attrs["upper_frequency_limit"]
    if not (1 <= kept <= count and 0 <= lowest < highest and sample_rate > 0 and power.shape[2] > 1):
        raise ValueError("Mfcc needs rising frequency limits, two bins or more, and no more coefficients than channels")
    energies = xp.sqrt(power) @ _mel_filters(power.shape[2], int(sample_rate), count, lowest, highest)
    cosines = np.cos(np.pi / count * np.outer(np.arange(count) + 0.5, np.arange(kept))) * np.sqrt(2 / count)
    return xp.log(xp.maximum(energies, 1e-12)) @ cosines
