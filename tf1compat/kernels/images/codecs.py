"""The ops that read and write image files."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.formats.images import bmp, gif, jpeg, png
from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.io.handles import box, unbox
from tf1compat.kernels.shape_rules import with_rank


def _decoded_shape(node: Node) -> Shape:
    with_rank(node.shapes[0], 0)
    if node.attrs["channels"] < 0:
        raise ValueError(f"channels cannot be negative: {node.attrs['channels']}")
    window = node.value(1) if len(node.shapes) > 1 and merge_shapes(node.shapes[1], (4,)) else None
    return (*((None, None) if window is None else window[2:].tolist()), node.attrs["channels"] or None)


def _only_frame(data: bytes, channels: int) -> Array:
    frames = gif.decode_gif(data)
    if len(frames) > 1 or channels not in (0, 3):
        raise ValueError(f"This is a GIF of {len(frames)} frames and 3 channels: use decode_gif or decode_image")
    return frames[0]


def decoder(data: bytes, attrs: dict[str, Any]) -> Callable[[], Array]:
    """Check what can be checked cheaply, and return the rest of the work of a DecodeJpeg or DecodePng node."""
    # In TF either op reads any of three formats, and data sets with misnamed files rely on it.
    channels, output_bits = attrs["channels"], 8 * attrs["dtype"].size if "dtype" in attrs else 8
    if channels not in (0, 1, 3, 4):
        raise ValueError(f"channels must be 0, 1, 3 or 4, not {channels}")
    if data.startswith(png.SIGNATURE):
        return functools.partial(png.decode_png, data, channels, output_bits)
    if not data.startswith((jpeg.SIGNATURE, gif.SIGNATURE)):
        raise ValueError(f"Expected a JPEG, PNG or GIF, but the data starts with {data[:16]!r}")
    if output_bits != 8:
        raise ValueError("Only a PNG can be decoded as uint16")
    if data.startswith(jpeg.SIGNATURE):
        options = {name: attrs[name] for name in jpeg.DecodeOptions._fields if name in attrs}
        return jpeg.prepare_decoder(data, jpeg.DecodeOptions(**options))
    return functools.partial(_only_frame, data, channels)


@kernel("DecodeJpeg DecodePng", infer_shape=_decoded_shape, pullback=NO_GRADIENT)
def decode(xp: Namespace, contents: Array, *, attrs: dict[str, Any]) -> Array:
    return decoder(unbox(contents), attrs)()


@kernel("DecodeAndCropJpeg", infer_shape=_decoded_shape, pullback=NO_GRADIENT)
def decode_and_crop(xp: Namespace, contents: Array, window: Array, *, attrs: dict[str, Any]) -> Array:
    image, (top, left, height, width) = decode(xp, contents, attrs=attrs), window.tolist()
    if not (0 <= top < top + height <= image.shape[0] and 0 <= left < left + width <= image.shape[1]):
        raise ValueError(f"The window {window.tolist()} is not inside the image, of shape {list(image.shape)}")
    return image[top : top + height, left : left + width]


@kernel(
    "DecodeGif", infer_shape=lambda node: (*with_rank(node.shapes[0], 0), None, None, None, 3), pullback=NO_GRADIENT
)
def decode_gif(xp: Namespace, contents: Array) -> Array:
    data = unbox(contents)
    return gif.decode_gif(data) if data.startswith(gif.SIGNATURE) else decode(xp, data, attrs={"channels": 3})[None]


@kernel("DecodeBmp", infer_shape=_decoded_shape, pullback=NO_GRADIENT)
def decode_bmp(xp: Namespace, contents: Array, *, channels: int) -> Array:
    return bmp.decode_bmp(unbox(contents), channels)


@kernel("ExtractJpegShape", infer_shape=lambda node: (*with_rank(node.shapes[0], 0), 3), pullback=NO_GRADIENT)
def jpeg_shape(xp: Namespace, contents: Array) -> Array:
    return np.array(jpeg.read_header(unbox(contents))[:3])


def _encoded_shape(node: Node) -> Shape:
    with_rank(node.shapes[0], 3)
    return ()


def _jpeg(image: Array, quality: int, **options: Any) -> Array:
    if image.shape[2] not in (1, 3) or not image.size or not 0 <= quality <= 100:
        raise ValueError(f"Cannot make a JPEG of shape {list(image.shape)} at quality {quality}")
    return box(jpeg.encode_jpeg(image, quality=quality, **options))


@kernel("EncodeJpeg", infer_shape=_encoded_shape, pullback=NO_GRADIENT)
def encode_jpeg(xp: Namespace, image: Array, *, attrs: dict[str, Any]) -> Array:
    if attrs["format"] not in ("", "grayscale" if image.shape[2] == 1 else "rgb"):
        raise ValueError(f"An image of {image.shape[2]} channels is not {attrs['format']}")
    return _jpeg(
        image,
        attrs["quality"],
        progressive=attrs["progressive"],
        optimize=attrs["optimize_size"],
        subsampling=-1 if attrs["chroma_downsampling"] else 0,
        dpi=(attrs["x_density"], attrs["y_density"]),
        per_centimeter=attrs["density_unit"] == "cm",
        xmp=attrs["xmp_metadata"].encode(),
    )


@kernel("EncodeJpegVariableQuality", infer_shape=_encoded_shape, pullback=NO_GRADIENT)
def encode_jpeg_at(xp: Namespace, image: Array, quality: Array) -> Array:
    return _jpeg(image, int(quality))


@kernel("EncodePng", infer_shape=_encoded_shape, pullback=NO_GRADIENT)
def encode_png(xp: Namespace, image: Array, *, compression: int) -> Array:
    return box(png.encode_png(image, compression))
