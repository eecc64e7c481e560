"""Preparing images for the ImageNet classifiers, and naming their predictions."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.keras.downloading import get_file
from tf1compat.keras.engine.state import checked_data_format, floatx

_CLASS_INDEX_URL = "https://storage.googleapis.com/download.tensorflow.org/data/imagenet_class_index.json"
# For each mode: the divisor of the pixels, then the means and deviations of the channels.
_NORMALIZATIONS = {
    "tf": (127.5, [1.0], [1.0]),
    "torch": (255.0, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    "caffe": (1.0, [103.939, 116.779, 123.68], [1.0]),
}


def preprocess_input(x: Any, data_format: str | None = None, mode: str = "caffe", **unused_modules: Any) -> Any:
    """Normalize RGB images with values of 0-255. As in Keras, a floating-point array is changed in place."""
    divisor, means, deviations = _NORMALIZATIONS[mode]
    trailing = (1, 1) if checked_data_format(data_format) == "channels_first" else ()
    if not ops.is_tensor(x) and not np.issubdtype((x := np.asarray(x)).dtype, np.floating):
        x = x.astype(floatx())
    if mode == "caffe":  # Those weights expect BGR.
        x = x[..., ::-1, :, :] if trailing else x[..., ::-1]
    x /= divisor
    x -= np.reshape(means, (-1, *trailing))
    x /= np.reshape(deviations, (-1, *trailing))
    return x


def scale_to_unit_range(x: Any, data_format: str | None = None, **unused_modules: Any) -> Any:
    """Map pixels from 0-255 to [-1, 1]."""
    return preprocess_input(x, data_format, "tf")


def decode_predictions(preds: Any, top: int = 5, **unused_modules: Any) -> list[list[tuple[Any, ...]]]:
    """Return the WordNet ID, the name and the score of each sample's best classes."""
    if np.ndim(preds) != 2 or np.shape(preds)[1] != 1000:
        raise ValueError(f"decode_predictions expects an array of shape (samples, 1000), got {np.shape(preds)}.")
    with open(get_file("imagenet_class_index.json", _CLASS_INDEX_URL, cache_subdir="models"), "rb") as file:
        classes = json.load(file)
    return [[(*classes[str(index)], scores[index]) for index in scores.argsort()[::-1][:top]] for scores in preds]


def _obtain_input_shape(
    input_shape: Sequence[int | None] | None,
    default_size: int,
    min_size: int,
    data_format: str,
    require_flatten: bool = True,
    weights: str | None = None,
    include_top: bool | None = None,
) -> tuple[int | None, ...]:
    """Return the validated shape of one input image, or the default one."""
    is_last = data_format == "channels_last"
    needs_size = require_flatten if include_top is None else include_top
    size = default_size if needs_size else None
    default = (size, size, 3) if is_last else (3, size, size)
    if not input_shape:
        return default
    shape = tuple(input_shape)
    sizes, channels = (shape[:-1], shape[-1]) if is_last else (shape[1:], shape[0])
    if weights == "imagenet" and (channels != 3 or (needs_size and shape != default)):
        raise ValueError(f"ImageNet weights need input_shape={default}, got {shape}.")
    if len(shape) != 3 or (needs_size and None in shape) or any(n is not None and n < min_size for n in sizes):
        raise ValueError(f"input_shape must be 3 integers, of at least {min_size}x{min_size} pixels, got {shape}.")
    return shape


def correct_pad(backend: Any, inputs: Any, kernel_size: int) -> tuple[tuple[int, int], ...]:
    """Return the zero padding that makes a "valid" window of stride 2 act as a "same" one."""
    shape = inputs.shape.as_list()
    sizes = shape[1:3] if checked_data_format(None) == "channels_last" else shape[2:4]
    return tuple((kernel_size // 2 - (sizes[0] is None or size % 2 == 0), kernel_size // 2) for size in sizes)
