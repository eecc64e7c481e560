"""Uncompressed BMP files."""

import struct

import numpy as np

SIGNATURE = b"BM"


def decode_bmp(data: bytes, channels: int = 0) -> np.ndarray:
    """Return an uncompressed BMP's pixels. Like TF, this takes a palette's indices for shades of grey."""
    if len(data) < 34 or not data.startswith(SIGNATURE):
        raise ValueError("Invalid BMP data: the header is missing")
    start, width, height, bits, compression = struct.unpack_from("<I4xii2xHI", data, 10)
    depth = bits // 8
    if bits not in (8, 24, 32) or channels not in (0, depth) or compression not in (0, 3):
        raise ValueError(
            f"Cannot read {channels or depth} channels from a BMP of {bits} bits, compression {compression}"
        )
    stride = (width * depth + 3) // 4 * 4
    if width < 1 or not height or start + stride * (abs(height) - 1) + width * depth > len(data):
        raise ValueError(f"A BMP of {len(data)} bytes cannot hold {abs(height)} x {width} pixels")
    pixels = np.ndarray((abs(height), width, depth), np.uint8, data, start, (stride, depth, 1))
    return pixels[:: -1 if height > 0 else 1].take([2, 1, 0, 3][:depth] if depth > 1 else [0], 2)
