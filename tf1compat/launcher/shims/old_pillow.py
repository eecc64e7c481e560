"""Methods and arguments that Pillow removed."""

import os
from types import ModuleType
from typing import Any

import numpy as np

from tf1compat.launcher.shims.patching import Function, adapt, add_missing

_HEADER_BYTES = 32
_IMAGE_FORMATS = ("JPEG", "PNG", "GIF", "TIFF", "BMP", "WEBP", "PPM")


def get_font_size(font: Any, text: str, *args: Any, **kwargs: Any) -> tuple[int, int]:
    """Return the width and height of a line of text."""
    return font.getbbox(text, *args, **kwargs)[2:]


def get_text_size(draw: Any, text: str, font: Any = None, *args: Any, **kwargs: Any) -> tuple[int, int]:
    """Return the width and height that `text` would take."""
    return draw.textbbox((0, 0), text, font, None, *args, **kwargs)[2:]


def _order_corners(original: Function, draw: Any, xy: Any, *args: Any, **kwargs: Any) -> None:
    """Accept any two opposite corners."""
    corners = np.reshape(xy, (2, 2))
    original(draw, [*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()], *args, **kwargs)


def _create_image(original: Function, obj: Any, mode: str | None = None) -> Any:
    """Interpret the array's bytes in `mode`, whatever its dtype."""
    from PIL import Image

    array = np.asarray(obj)
    if mode is None or array.dtype == np.uint8 or array.ndim < 2:
        return original(obj, mode)
    return Image.frombytes(mode, array.shape[1::-1], array.tobytes(), "raw", mode)


def adjust_image(image: ModuleType) -> None:
    """Restore `fromarray(array, mode)` and `tostring`."""
    adapt(image, "fromarray", _create_image)
    add_missing(image.Image, tostring=image.Image.tobytes)


def adjust_draw(draw: ModuleType) -> None:
    """Restore `textsize`, and rectangles whose corners are reversed."""
    add_missing(draw.ImageDraw, textsize=get_text_size, multiline_textsize=get_text_size)
    adapt(draw.ImageDraw, "rectangle", _order_corners)


def adjust_font(font: ModuleType) -> None:
    """Restore `getsize` and `getoffset`."""
    for font_type in (font.FreeTypeFont, font.ImageFont):
        add_missing(font_type, getsize=get_font_size, getoffset=lambda owner, text: owner.getbbox(text)[:2])


def detect_image_format(file: Any, h: bytes | None = None) -> str | None:
    """`imghdr.what`: return the format of a file, or of the contents `h`, in lower case."""
    from PIL import Image

    if h is None:
        if hasattr(file, "read"):
            h = file.read(_HEADER_BYTES)
            file.seek(-len(h), os.SEEK_CUR)
        else:
            with open(file, "rb") as opened:
                h = opened.read(_HEADER_BYTES)
    Image.init()
    return next((name.lower() for name in _IMAGE_FORMATS if (accept := Image.OPEN[name][1]) and accept(h)), None)
