"""Conversions between picture files, Pillow images and arrays."""

from typing import Any

import numpy as np
from PIL import Image

from tf1compat.keras.engine.state import checked_data_format, floatx

_MODES = {"grayscale": "L", "rgb": "RGB", "rgba": "RGBA"}


def load_img(
    path: Any, grayscale: bool = False, color_mode: str = "rgb", target_size: Any = None, interpolation: str = "nearest"
) -> Image.Image:
    """Read a picture, and resize it to `target_size` (height, width) if that is given."""
    if color_mode not in _MODES or interpolation.upper() not in Image.Resampling.__members__:
        raise ValueError(f"Unknown color_mode {color_mode!r} or interpolation {interpolation!r}.")
    with Image.open(path) as file:
        image = file.convert("L" if grayscale else _MODES[color_mode])
    size = image.size if target_size is None else (target_size[1], target_size[0])
    return image.resize(size, Image.Resampling[interpolation.upper()])


def img_to_array(img: Any, data_format: str | None = None, dtype: Any = None) -> np.ndarray:
    """Return a picture as an array with an axis of channels."""
    pixels = np.atleast_3d(np.array(img, dtype or floatx()))
    return pixels if checked_data_format(data_format) == "channels_last" else pixels.transpose(2, 0, 1)


def array_to_img(x: Any, data_format: str | None = None, scale: bool = True, dtype: Any = None) -> Image.Image:
    """Return an array with 1, 3 or 4 channels as a picture, by default stretched to 0-255."""
    pixels = np.array(x, dtype or floatx())
    if pixels.ndim == 3 and checked_data_format(data_format) == "channels_first":
        pixels = pixels.transpose(1, 2, 0)
    if pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4):
        raise ValueError(f"An array of shape {np.shape(x)} is no picture with 1, 3 or 4 channels.")
    if scale:
        pixels = pixels - pixels.min()
        pixels = pixels / (pixels.max() or 1) * 255
    return Image.fromarray((pixels[..., 0] if pixels.shape[2] == 1 else pixels).astype(np.uint8))


def save_img(
    path: Any, x: Any, data_format: str | None = None, file_format: str | None = None, scale: bool = True, **kwargs: Any
) -> None:
    """Write an array to a picture file."""
    image = array_to_img(x, data_format, scale)
    opaque = image.mode == "RGBA" and file_format in ("jpg", "jpeg")
    (image.convert("RGB") if opaque else image).save(path, file_format, **kwargs)
