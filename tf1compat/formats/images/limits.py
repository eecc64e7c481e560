"""The largest image that a file may declare."""

import math

MAX_PIXELS = 1 << 29
_MAX_PIXELS_PER_BYTE = 10_000  # deflate packs at most 8,256 one-bit pixels into a byte
_BASE_PIXEL_ALLOWANCE = 1 << 24


def check_image_size(data: bytes, *dimensions: int) -> None:
    """Refuse `dimensions` that are too large, or that `data` is too short to fill, before memory is allocated."""
    if not 0 < math.prod(dimensions) <= min(MAX_PIXELS, _BASE_PIXEL_ALLOWANCE + _MAX_PIXELS_PER_BYTE * len(data)):
        raise ValueError(f"An image file of {len(data)} bytes claims {' x '.join(map(str, dimensions))} pixels")
