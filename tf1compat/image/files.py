"""Decoding and encoding image files."""

from typing import Any

from tf1compat import ops
from tf1compat.formats.images import bmp, gif, jpeg, png
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.image.colours import convert_image_dtype
from tf1compat.ops.raw_ops import raw


def decode_jpeg(
    contents: Any,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """Return a JPEG's pixels, shrunk by `ratio`."""
    return raw.DecodeJpeg(
        contents, channels, ratio, fancy_upscaling, try_recover_truncated, acceptable_fraction, dct_method, name=name
    )


def decode_and_crop_jpeg(
    contents: Any,
    crop_window: Any,
    channels: int = 0,
    ratio: int = 1,
    fancy_upscaling: bool = True,
    try_recover_truncated: bool = False,
    acceptable_fraction: float = 1,
    dct_method: str = "",
    name: str | None = None,
) -> Tensor:
    """Return the pixels of a JPEG within [top, left, height, width]."""
    return raw.DecodeAndCropJpeg(
        contents,
        crop_window,
        channels,
        ratio,
        fancy_upscaling,
        try_recover_truncated,
        acceptable_fraction,
        dct_method,
        name=name,
    )


def decode_png(contents: Any, channels: int = 0, dtype: Any = dtypes.uint8, name: str | None = None) -> Tensor:
    """Return a PNG's pixels, as uint8 or uint16."""
    return raw.DecodePng(contents, channels=channels, dtype=dtype, name=name)


def decode_gif(contents: Any, name: str | None = None) -> Tensor:
    """Return a GIF's frames, in RGB."""
    return raw.DecodeGif(contents, name=name)


def decode_bmp(contents: Any, channels: int = 0, name: str | None = None) -> Tensor:
    """Return a BMP's pixels."""
    return raw.DecodeBmp(contents, channels=channels, name=name)


def extract_jpeg_shape(contents: Any, output_type: Any = dtypes.int32, name: str | None = None) -> Tensor:
    """Return a JPEG's height, width and channels, without decoding it."""
    return raw.ExtractJpegShape(contents, output_type=output_type, name=name)


def _starts_with(contents: Any, mark: bytes, name: str | None = None) -> Tensor:
    return ops.equal(ops.substr(contents, 0, len(mark)), mark, name)


def is_jpeg(contents: Any, name: str | None = None) -> Tensor:
    """Tell whether a string starts as a JPEG does."""
    with name_scope(name, "is_jpeg"):
        return _starts_with(contents, jpeg.SIGNATURE, name)


def decode_image(
    contents: Any,
    channels: int | None = None,
    dtype: Any = dtypes.uint8,
    name: str | None = None,
    expand_animations: bool = True,
) -> Tensor:
    """Decode a JPEG, PNG, BMP or GIF. A GIF has an axis of frames, unless `expand_animations` is false."""
    if channels not in (None, 0, 1, 3, 4):
        raise ValueError(f"channels must be None, 0, 1, 3 or 4, not {channels}.")
    depth = channels or 0

    def decode_frames() -> Tensor:
        if depth in (1, 4):
            return decode_png(contents, depth)  # whose kernel says that a GIF has three channels
        return decode_gif(contents) if expand_animations else decode_gif(contents)[0]

    def first_match(decoders: list[tuple[bytes, Any]]) -> Tensor:
        if not decoders:
            return convert_image_dtype(decode_jpeg(contents, depth), dtype)
        (mark, decode), *others = decoders
        return ops.cond(
            _starts_with(contents, mark), lambda: convert_image_dtype(decode(), dtype), lambda: first_match(others)
        )

    with name_scope(name, "decode_image"):
        contents = ops.convert_to_tensor(contents, dtypes.string)
        # The JPEG op reads a PNG too, though only to eight bits.
        deep = [] if dtype == dtypes.uint8 else [(png.SIGNATURE, lambda: decode_png(contents, depth, dtypes.uint16))]
        return first_match(
            [(gif.SIGNATURE, decode_frames), (bmp.SIGNATURE, lambda: decode_bmp(contents, depth)), *deep]
        )


def encode_jpeg(
    image: Any,
    format: str = "",
    quality: int = 95,
    progressive: bool = False,
    optimize_size: bool = False,
    chroma_downsampling: bool = True,
    density_unit: str = "in",
    x_density: int = 300,
    y_density: int = 300,
    xmp_metadata: str = "",
    name: str | None = None,
) -> Tensor:
    """Return a JPEG file of grey or RGB uint8 pixels."""
    return raw.EncodeJpeg(
        image,
        format,
        quality,
        progressive,
        optimize_size,
        chroma_downsampling,
        density_unit,
        x_density,
        y_density,
        xmp_metadata,
        name=name,
    )


def encode_png(image: Any, compression: int = -1, name: str | None = None) -> Tensor:
    """Return a PNG file of uint8 or uint16 pixels."""
    return raw.EncodePng(image, compression=compression, name=name)
