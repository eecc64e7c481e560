"""The image functions of `scipy.misc`, with their habit of stretching anything but bytes to 0-255."""

from typing import Any

import numpy as np
from PIL import Image

_FILTERS = {
    "nearest": Image.Resampling.NEAREST,
    "lanczos": Image.Resampling.LANCZOS,
    "bilinear": Image.Resampling.BILINEAR,
    "bicubic": Image.Resampling.BICUBIC,
    "cubic": Image.Resampling.BICUBIC,
}


def _bounds(data: np.ndarray, cmin: Any, cmax: Any) -> tuple[Any, Any]:
    return data.min() if cmin is None else cmin, data.max() if cmax is None else cmax


def bytescale(data: np.ndarray, cmin: Any = None, cmax: Any = None, high: int = 255, low: int = 0) -> np.ndarray:
    """Map `cmin`..`cmax` (by default the data's range) onto the bytes `low`..`high`. Bytes pass unchanged."""
    if data.dtype == np.uint8:
        return data
    if not 0 <= low <= high <= 255:
        raise ValueError(f"bytescale needs 0 <= low <= high <= 255, not low={low} and high={high}")
    data = data.astype(np.uint8) if data.dtype == bool else data
    cmin, cmax = _bounds(data, cmin, cmax)
    if cmax < cmin:
        raise ValueError(f"bytescale needs cmin <= cmax, not {cmin} and {cmax}")
    stretched = (data - cmin) * ((high - low) / float(cmax - cmin or 1)) + low
    return (stretched.clip(low, high) + 0.5).astype(np.uint8)


def _from_bytes(mode: str, pixels: np.ndarray) -> Image.Image:
    return Image.frombytes(mode, pixels.shape[1::-1], pixels.tobytes())


def toimage(
    arr: Any,
    high: int = 255,
    low: int = 0,
    cmin: Any = None,
    cmax: Any = None,
    pal: Any = None,
    mode: str | None = None,
    channel_axis: int | None = None,
) -> Image.Image:
    """Make a Pillow image from a matrix, or from an array with 3 or 4 channels on some axis."""
    data = np.asarray(arr)
    if np.iscomplexobj(data) or not (data.ndim == 2 or (data.ndim == 3 and {3, 4} & set(data.shape))):
        raise ValueError(f"a {data.dtype} array of shape {data.shape} is not an image")
    if data.ndim == 3:
        if channel_axis is None:
            channel_axis = data.shape.index(3 if 3 in data.shape else 4)
        pixels = np.moveaxis(bytescale(data, cmin, cmax, high, low), channel_axis, -1)
        modes = {3: ("RGB", "YCbCr"), 4: ("RGBA", "CMYK")}.get(pixels.shape[-1], ())
        if not modes or mode not in (None, *modes):
            raise ValueError(f"{pixels.shape[-1]} channels don't make an image of mode {mode or 'RGB'}")
        return _from_bytes(mode or modes[0], pixels)
    if mode == "F":
        return _from_bytes("F", data.astype(np.float32))
    if mode == "1":
        return Image.fromarray(data > high)
    if mode == "I":
        cmin, cmax = _bounds(data, cmin, cmax)
        return _from_bytes("I", ((data * 1.0 - cmin) * (high - low) / (cmax - cmin) + low).astype(np.uint32))
    if mode not in (None, "L", "P"):
        raise ValueError(f"a matrix doesn't make an image of mode {mode}")
    image = _from_bytes("L", bytescale(data, cmin, cmax, high, low))
    if pal is not None or mode == "P":
        image.putpalette(np.asarray(np.arange(256).repeat(3) if pal is None else pal, np.uint8).tobytes())
    return image


def fromimage(im: Image.Image, flatten: bool = False, mode: str | None = None) -> np.ndarray:
    """Return an image's pixels; `flatten` gives grey levels as floats."""
    if mode is None and im.mode == "P":
        mode = "RGBA" if "transparency" in im.info else "RGB"
    if mode not in (None, im.mode):
        im = im.convert(mode)
    if flatten or im.mode == "1":
        im = im.convert("F" if flatten else "L")
    return np.array(im)


def imread(name: Any, flatten: bool = False, mode: str | None = None) -> np.ndarray:
    """Read an image file into an array."""
    with Image.open(name) as image:
        return fromimage(image, flatten, mode)


def imsave(name: Any, arr: Any, format: str | None = None) -> None:
    """Write an array as an image file."""
    toimage(arr, channel_axis=2).save(name, format)


def imresize(arr: Any, size: Any, interp: str = "bilinear", mode: str | None = None) -> np.ndarray:
    """Resize to (height, width), by a fraction, or by a whole-number percentage."""
    image = toimage(arr, mode=mode)
    if np.ndim(size):
        width, height = size[1], size[0]
    else:
        factor = size / 100 if isinstance(size, int | np.integer) else size
        width, height = image.width * factor, image.height * factor
    return fromimage(image.resize((int(width), int(height)), _FILTERS[interp]))


def imrotate(arr: Any, angle: float, interp: str = "bilinear") -> np.ndarray:
    """Rotate anticlockwise by `angle` degrees."""
    return fromimage(toimage(arr).rotate(angle, _FILTERS[interp]))
