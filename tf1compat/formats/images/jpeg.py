"""JPEG files, through libjpeg-turbo."""

import contextlib
import functools
import io
import re
import struct
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tf1compat.formats.images.limits import check_image_size

SIGNATURE = b"\xff\xd8\xff"
_END_OF_IMAGE = b"\xff\xd9"
_BASELINE_FRAMES = b"\xc0\xc1\xc9"
_PROGRESSIVE_FRAMES = b"\xc2\xca"
_START_OF_SCAN, _ADOBE = 0xDA, 0xEE
# A marker that has a length field. Like libjpeg, a search skips stray bytes between segments.
_SEGMENT = re.compile(rb"\xff[^\x00\x01\xd0-\xd9\xff]..", re.DOTALL)


class Header(NamedTuple):
    """What the segments before the first scan declare."""

    height: int
    width: int
    channels: int
    vertical_sampling: int  # the largest factor of any component
    is_progressive: bool
    has_adobe_marker: bool
    end_offset: int


def read_header(data: bytes) -> Header:
    """Parse a JPEG's header. TurboJPEG's parser refuses valid sampling factors, and anything that libjpeg warns of."""
    frame, is_progressive, has_adobe_marker = b"", False, False
    offset = 2 if data.startswith(SIGNATURE) else len(data)
    while match := _SEGMENT.search(data, offset):
        _, marker, high_byte, low_byte = match[0]
        start = match.end()
        offset = start + max((high_byte << 8 | low_byte) - 2, 0)
        if marker in _BASELINE_FRAMES or marker in _PROGRESSIVE_FRAMES:
            frame, is_progressive = data[start:offset], marker in _PROGRESSIVE_FRAMES
        elif marker == _ADOBE:
            has_adobe_marker |= data.startswith(b"Adobe", start)
        # Only a CMYK image depends on a segment that may follow the frame's.
        if len(frame) >= 9 and (frame[5] != 4 or marker == _START_OF_SCAN):
            precision, height, width, channels = struct.unpack_from(">BHHB", frame)
            if precision != 8:
                raise ValueError(f"Invalid JPEG data: expected 8 bits per sample, got {precision}")
            sampling = max([factors & 15 for factors in frame[7::3]])
            return Header(height, width, channels, sampling, is_progressive, has_adobe_marker, offset)
    raise ValueError("Invalid JPEG data: the header is incomplete, or declares an unsupported coding process")


class DecodeOptions(NamedTuple):
    """The attributes of a DecodeJpeg node."""

    channels: int = 0
    ratio: int = 1
    fancy_upscaling: bool = True
    dct_method: str = ""
    try_recover_truncated: bool = False
    acceptable_fraction: float = 1.0


def prepare_decoder(data: bytes, options: DecodeOptions) -> Callable[[], np.ndarray]:
    """Check a JPEG's header, and return a function that decodes its pixels mostly without the GIL."""
    if options.channels not in (0, 1, 3) or options.ratio not in (1, 2, 4, 8):
        raise ValueError(
            f"A JPEG needs channels 0, 1 or 3 and ratio 1, 2, 4 or 8, got {options.channels} and {options.ratio}"
        )
    if options.dct_method not in ("", "INTEGER_FAST", "INTEGER_ACCURATE"):
        raise ValueError(f"dct_method must be '', 'INTEGER_FAST' or 'INTEGER_ACCURATE', not {options.dct_method!r}")
    header = read_header(data)
    check_image_size(data, header.height, header.width)
    is_complete = data.rfind(_END_OF_IMAGE) >= header.end_offset
    decode = _decode_pixels if is_complete or options.try_recover_truncated else _decode_truncated
    return functools.partial(decode, data, header, options)


def _decode_samples(data: bytes, header: Header, options: DecodeOptions, color_space: str) -> np.ndarray:
    """Decode with simplejpeg if possible: only it has TF's default, the fast inverse DCT."""
    import simplejpeg

    ratio, is_fast = options.ratio, options.dct_method != "INTEGER_ACCURATE"
    size = (-(-header.height // ratio), -(-header.width // ratio)) if ratio > 1 else (0, 0)
    arguments = data, color_space, is_fast, not options.fancy_upscaling, *size
    with contextlib.suppress(ValueError, KeyError):
        return simplejpeg.decode_jpeg(*arguments)

    import imagecodecs

    # TF ignores libjpeg's warnings but not its errors, and simplejpeg cannot tell one from the other.
    try:
        samples = imagecodecs.jpeg8_decode(
            data, outcolorspace=color_space, fancyupsampling=options.fancy_upscaling, scale=ratio
        )
    except imagecodecs.Jpeg8Error as error:
        raise ValueError(f"Invalid JPEG data: {error}") from None
    with contextlib.suppress(ValueError, KeyError):
        return simplejpeg.decode_jpeg(*arguments, strict=False)
    return np.atleast_3d(samples)


def _decode_pixels(data: bytes, header: Header, options: DecodeOptions) -> np.ndarray:
    if (options.channels or header.channels) == 1:
        return _decode_samples(data, header, options, "GRAY")
    if header.channels != 4:
        return _decode_samples(data, header, options, "RGB")
    samples = _decode_samples(data, header, options, "CMYK")
    inverted = (samples if header.has_adobe_marker else ~samples).astype(np.uint16)  # Adobe stores them inverted.
    return (inverted[..., :3] * inverted[..., 3:] // 255).astype(np.uint8)


def _decode_truncated(data: bytes, header: Header, options: DecodeOptions) -> np.ndarray:
    """Return the complete rows, followed by black ones, if they reach `acceptable_fraction` of the height."""
    message = f"Invalid JPEG data: it is truncated after {len(data)} bytes"
    if options.acceptable_fraction >= 1 or header.is_progressive:
        raise ValueError(message)
    # The bindings do not report the last complete row, but only later rows depend on what follows the data.
    pixels, other = (_decode_pixels(data + padding + _END_OF_IMAGE, header, options) for padding in (b"", b"\xa5" * 64))
    differing_rows = np.flatnonzero((pixels != other).any(axis=(1, 2)))
    block_height = 8 * max(header.vertical_sampling, 1) // options.ratio
    context_rows = header.vertical_sampling if header.vertical_sampling > 1 and options.fancy_upscaling else 0
    first_damaged_row = min(
        differing_rows[0] + context_rows // 2 if differing_rows.size else len(pixels), len(pixels) - 1
    )
    row_count = max(first_damaged_row // block_height * block_height - context_rows, 0)
    if row_count < options.acceptable_fraction * len(pixels):
        raise ValueError(
            f"{message}, with {row_count} of {len(pixels)} rows; acceptable_fraction is {options.acceptable_fraction:g}"
        )
    pixels[row_count:] = 0
    return pixels


def encode_jpeg(pixels: np.ndarray, per_centimeter: bool = False, **options: Any) -> bytes:
    """Return a JPEG of gray or RGB pixels. The options are Pillow's."""
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).save(file, "JPEG", **options)
    if per_centimeter:
        file.getbuffer()[13] = 2  # the JFIF header's unit
    return file.getvalue()
