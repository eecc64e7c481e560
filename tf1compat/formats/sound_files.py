"""WAV files of 16-bit samples."""

import io
import wave

import numpy as np

_FULL_SCALE = 32768
_MAX_RIFF_SIZE = b"\xff" * 4


def encode_wav(clip: np.ndarray, sample_rate: int) -> bytes:
    """Return the file for [frames, channels] samples in [-1, 1]."""
    frames, channels = clip.shape
    scaled = np.clip(np.nan_to_num(clip.astype(np.float64)) * _FULL_SCALE, -_FULL_SCALE, _FULL_SCALE - 1)
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((channels, 2, sample_rate, frames, "NONE", ""))
        file.writeframes(np.trunc(scaled + np.copysign(0.5, scaled)).astype(np.int16).tobytes())
    return data.getvalue()


def decode_wav(data: bytes) -> tuple[np.ndarray, int]:
    """Return a file's [frames, channels] samples and its sample rate. Raise ValueError for a bad one."""
    # TF ignores the RIFF chunk's size, which a writer that streams cannot know.
    sized = b"".join([data[:4], _MAX_RIFF_SIZE, memoryview(data)[8:]])
    try:
        with wave.open(io.BytesIO(sized)) as file:
            channels, width, sample_rate, frames = file.getparams()[:4]
            samples = file.readframes(min(frames, len(data) // channels))
    except (wave.Error, EOFError, RuntimeError) as error:
        raise ValueError(f"Invalid WAV data: {str(error) or 'a chunk is cut short'}") from None
    if width != 2:
        raise ValueError(f"Only 16-bit WAV files can be read, and this has {8 * width} bits")
    if len(samples) < frames * channels * width:
        raise ValueError(f"The WAV data is cut short: its header claims {frames} frames")
    return np.frombuffer(samples, np.int16).reshape(frames, channels) / np.float32(_FULL_SCALE), sample_rate
