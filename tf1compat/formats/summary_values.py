"""Arrays as the values of a Summary: histograms, PNG images and WAV audio. Bad input raises ValueError."""

import functools
import io
import math
import sys
from typing import Any

import numpy as np

from tf1compat.formats import messages
from tf1compat.formats.sound_files import encode_wav

_LARGEST = sys.float_info.max


@functools.cache
def _bucket_limits() -> np.ndarray:
    positive = [1e-12]
    while positive[-1] * 1.1 < 1e20:
        positive.append(positive[-1] * 1.1)
    side = np.array([*positive, _LARGEST])
    return np.concatenate([-side[::-1], [0.0], side])


def histogram(values: np.ndarray) -> Any:
    """Return a HistogramProto with TF's buckets, each a tenth wider than the last."""
    limits = _bucket_limits()
    # Sorting, then finding each limit, is several times faster than finding each value's bucket.
    ordered = np.sort(values, axis=None).astype(np.float64)
    if not ordered.size:
        return messages.HistogramProto(min=_LARGEST, max=-_LARGEST, bucket_limit=[_LARGEST], bucket=[0.0])
    if not (math.isfinite(ordered[0]) and math.isfinite(ordered[-1])):
        raise ValueError(f"{'Nan' if np.isnan(ordered[-1]) else 'Infinity'} in summary histogram")
    # Few values are placed faster one by one.
    if ordered.size < limits.size // 4:
        counts = np.bincount(limits[:-1].searchsorted(ordered, "right"), minlength=limits.size)
    else:
        counts = np.diff(ordered.searchsorted(limits[:-1]), prepend=0, append=ordered.size)
    # A run of empty buckets is stored as its last one.
    kept = counts > 0
    kept[:-1] |= kept[1:]
    kept[-1] = True
    with np.errstate(over="ignore"):
        total, squares = ordered.sum(), np.einsum("i,i", ordered, ordered)
    return messages.HistogramProto(
        min=ordered[0],
        max=ordered[-1],
        num=ordered.size,
        sum=total,
        sum_squares=squares,
        bucket_limit=limits[kept].tolist(),
        bucket=counts[kept].tolist(),
    )


def _to_bytes(image: np.ndarray, bad_color: np.ndarray) -> np.ndarray:
    """Scale floats so the largest is 255; or, if any is negative, so that zero is 128."""
    image = image.astype(np.float32)
    finite = np.isfinite(image).all(axis=-1)
    low, high = image[finite].min(initial=0), image[finite].max(initial=0)
    peak, span, offset = (max(-low, high), 127, 128) if low < 0 else (high, 255, 0)
    scale = np.float32(0 if peak < 1e-6 else span / peak)
    pixels = (np.where(finite[..., None], image, 0) * scale + np.float32(offset)).astype(np.uint8)
    pixels[~finite] = bad_color[: image.shape[-1]]
    return pixels


def _image(image: np.ndarray, bad_color: np.ndarray) -> dict[str, Any]:
    from PIL import Image

    height, width, depth = image.shape
    pixels = image if image.dtype == np.uint8 else _to_bytes(image, bad_color)
    png = io.BytesIO()
    Image.fromarray(pixels[..., 0] if depth == 1 else pixels).save(png, "PNG")
    return {"height": height, "width": width, "colorspace": depth, "encoded_image_string": png.getvalue()}


def _audio(clip: np.ndarray, sample_rate: float) -> dict[str, Any]:
    frames, channels = clip.shape
    return {
        "sample_rate": sample_rate,
        "num_channels": channels,
        "length_frames": frames,
        "encoded_audio_string": encode_wav(clip, max(round(sample_rate), 1)),
        "content_type": "audio/wav",
    }


def _numbered(tag: bytes, kind: str, items: list[dict[str, Any]], limit: int) -> Any:
    stem = f"{tag.decode()}/{kind}"
    tags = [f"{stem}/{number}" if limit > 1 else stem for number in range(len(items))]
    return messages.Summary(value=[{"tag": name, kind: item} for name, item in zip(tags, items)])


def image_summary(tag: bytes, batch: np.ndarray, limit: int, bad_color: np.ndarray) -> Any:
    """Return a Summary of the first `limit` images of a batch."""
    if batch.ndim != 4 or batch.shape[3] not in (1, 3, 4) or 0 in batch.shape[1:]:
        raise ValueError(f"images need shape [batch, height, width, 1, 3 or 4], not {list(batch.shape)}")
    return _numbered(tag, "image", [_image(image, bad_color) for image in batch[:limit]], limit)


def audio_summary(tag: bytes, batch: np.ndarray, sample_rate: float, limit: int) -> Any:
    """Return a Summary of the first `limit` clips of a batch."""
    if batch.ndim not in (2, 3) or 0 in batch.shape[2:]:
        raise ValueError(f"audio needs shape [batch, frames] or [batch, frames, channels], not {batch.shape}")
    if not sample_rate > 0:
        raise ValueError(f"the sample rate must be positive, not {sample_rate}")
    clips = np.atleast_3d(batch)[:limit]
    return _numbered(tag, "audio", [_audio(clip, sample_rate) for clip in clips], limit)
