"""PNG files: libpng's samples, and the conversions that TF asks libpng for."""

import functools
import struct
from collections.abc import Iterator

import numpy as np

from tf1compat.formats.images.limits import check_image_size

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CHANNELS_BY_COLOR_TYPE = {0: 1, 4: 2, 2: 3, 6: 4}
_LUMA_WEIGHTS = np.array([9797, 19234, 3737], np.uint32)  # in units of 2**-15
_SRGB_GAMMA = 0.45455
_GAMMA_THRESHOLD = 0.05  # libpng takes an exponent this close to 1 as linear
# The Adler-32 checksums of the ICC profiles that libpng recognizes as sRGB. A zlib stream ends with its content's.
_SRGB_PROFILE_CHECKSUMS = {0x0A3FD9F6, 0x4909E5E1, 0xFD2144A1, 0x209C35D2, 0xA054D762, 0xF784F3FB, 0x0398F3FC}


def _iterate_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    """Yield the type and the whole of each chunk, up to IEND."""
    offset, view = len(SIGNATURE), memoryview(data)
    while offset + 12 <= len(data):
        length, chunk_type = struct.unpack_from(">I4s", data, offset)
        yield chunk_type, view[offset : offset + length + 12]
        if chunk_type == b"IEND":
            return
        offset += length + 12


def _read_gamma(data: bytes) -> float:
    """Return the exponent with which a file's samples are encoded."""
    gamma = 1.0
    for chunk_type, chunk in _iterate_chunks(data):
        last_word = int.from_bytes(chunk[-8:-4])
        if chunk_type in (b"PLTE", b"IDAT"):
            break
        if chunk_type == b"sRGB" or (chunk_type == b"iCCP" and last_word in _SRGB_PROFILE_CHECKSUMS):
            return _SRGB_GAMMA
        if chunk_type == b"gAMA" and last_word >= 16:
            gamma = last_word / 100_000
    return gamma


@functools.lru_cache(maxsize=16)
def _make_gamma_table(exponent: float, index_bits: int, dtype: np.dtype) -> np.ndarray:
    levels = np.linspace(0, 1, 1 << index_bits) ** (exponent if abs(exponent - 1) > _GAMMA_THRESHOLD else 1)
    return (levels * np.iinfo(dtype).max + 0.5).astype(dtype)


def _convert_to_gray(rgb: np.ndarray, gamma: float, output_bits: int) -> np.ndarray:
    """Return the luma of RGB samples, computed in linear light and rounded as libpng does."""
    if max(abs(gamma - 1), abs(1 / gamma - 1)) <= _GAMMA_THRESHOLD:
        return ((rgb @ _LUMA_WEIGHTS + (1 << 14 if rgb.itemsize > 1 else 0)) >> 15).astype(rgb.dtype)
    sample_bits = 8 * rgb.itemsize
    index_bits = 11 if sample_bits > output_bits else sample_bits
    shift = sample_bits - index_bits
    linear = _make_gamma_table(round(1 / gamma, 5), index_bits, rgb.dtype)[rgb >> shift]
    luma = _make_gamma_table(gamma, index_bits, rgb.dtype)[(linear @ _LUMA_WEIGHTS + (1 << 14)) >> 15 + shift]
    return np.where((rgb == rgb[..., :1]).all(axis=-1), rgb[..., 0], luma)


def _convert_channels(samples: np.ndarray, channels: int, data: bytes, output_bits: int) -> np.ndarray:
    stored_channels = samples.shape[2]
    if channels == stored_channels:
        return samples
    color = samples[..., : 3 if stored_channels > 2 else 1]
    if stored_channels > 2 and channels <= 2:
        color = _convert_to_gray(color, _read_gamma(data), output_bits)[..., None]
    elif stored_channels <= 2 and channels > 2:
        color = color.repeat(3, 2)
    if channels % 2:
        return color
    # TF fills in the largest sample of the file's bit depth, which below eight bits is far from opaque.
    alpha = np.full_like(samples[..., :1], (1 << data[24]) - 1) if stored_channels % 2 else samples[..., -1:]
    return np.concatenate([color, alpha], 2)


def decode_png(data: bytes, channels: int = 0, output_bits: int = 8) -> np.ndarray:
    """Return a PNG's pixels as uint8 or uint16. With `channels=0`, only a palette's transparency adds a channel."""
    import imagecodecs

    if len(data) < 33:
        raise ValueError("Invalid PNG data: the header is incomplete")
    width, height, _, color_type = struct.unpack_from(">IIBB", data, 16)
    check_image_size(data, height, width)
    # Without its metadata, which changes no sample, a file makes libpng log no warnings about it.
    chunks = [chunk for name, chunk in _iterate_chunks(data) if name[:1].isupper() or name == b"tRNS"]
    try:
        samples = np.atleast_3d(imagecodecs.png_decode(b"".join([SIGNATURE, *chunks])))
    except (imagecodecs.PngError, UnicodeDecodeError) as error:
        raise ValueError(f"Invalid PNG data: {error}") from None
    channels = channels or _CHANNELS_BY_COLOR_TYPE.get(color_type, samples.shape[2])
    pixels = _convert_channels(samples, channels, data, output_bits)
    if output_bits == 16:
        return pixels if pixels.itemsize > 1 else pixels * np.uint16(257)
    return (pixels >> 8).astype(np.uint8) if pixels.itemsize > 1 else pixels


def encode_png(pixels: np.ndarray, compression: int = -1) -> bytes:
    """Return a PNG of uint8 or uint16 pixels with one to four channels."""
    import imagecodecs

    if not 1 <= pixels.shape[2] <= 4 or not pixels.size or not -1 <= compression <= 9:
        raise ValueError(f"Cannot make a PNG of shape {list(pixels.shape)} at compression {compression}")
    return bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels), compression))
