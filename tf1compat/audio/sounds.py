"""Sound files and speech features."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def decode_wav(contents: Any, desired_channels: int = -1, desired_samples: int = -1, name: str | None = None) -> Any:
    """Return a 16-bit WAV file's samples, as [frames, channels] in [-1, 1], and its sample rate."""
    return raw.DecodeWav(contents, desired_channels, desired_samples, name=name)


def encode_wav(audio: Any, sample_rate: Any, name: str | None = None) -> Tensor:
    """Return the 16-bit WAV file of [frames, channels] samples."""
    return raw.EncodeWav(audio, sample_rate, name=name)


def audio_spectrogram(
    input: Any, window_size: int, stride: int, magnitude_squared: bool = False, name: str | None = None
) -> Tensor:
    """Return each channel's short-time spectrum, under a Hann window."""
    return raw.AudioSpectrogram(input, window_size, stride, magnitude_squared, name=name)


def mfcc(
    spectrogram: Any,
    sample_rate: Any,
    upper_frequency_limit: float = 4000,
    lower_frequency_limit: float = 20,
    filterbank_channel_count: int = 40,
    dct_coefficient_count: int = 13,
    name: str | None = None,
) -> Tensor:
    """Return the mel-frequency cepstrum of a spectrogram of squared magnitudes."""
    return raw.Mfcc(
        spectrogram,
        sample_rate,
        upper_frequency_limit,
        lower_frequency_limit,
        filterbank_channel_count,
        dct_coefficient_count,
        name=name,
    )
