"""Argument normalization and output sizes for convolutional layers."""

from tf1compat.contrib.framework import smart_cond
from tf1compat.keras.engine.configured import per_axis as normalize_tuple


def normalize_data_format(value: str) -> str:
    """Return "channels_first" or "channels_last"."""
    if value.lower() not in ("channels_first", "channels_last"):
        raise ValueError(f'data_format must be "channels_first" or "channels_last", got {value!r}.')
    return value.lower()


def normalize_padding(value: str) -> str:
    """Return "valid" or "same"."""
    if value.lower() not in ("valid", "same"):
        raise ValueError(f'padding must be "valid" or "same", got {value!r}.')
    return value.lower()


def convert_data_format(data_format: str, ndim: int) -> str:
    """Return the op attribute, such as "NHWC", for a layer's `data_format` and input rank."""
    if ndim not in (3, 4, 5):
        raise ValueError(f"ndim must be 3, 4 or 5, got {ndim}.")
    spatial = "DHW"[5 - ndim :]
    return f"NC{spatial}" if normalize_data_format(data_format) == "channels_first" else f"N{spatial}C"


def conv_output_length(
    input_length: int | None, filter_size: int, padding: str, stride: int, dilation: int = 1
) -> int | None:
    """Return the size of one spatial axis after a convolution."""
    if input_length is None:
        return None
    span = (filter_size - 1) * dilation
    return (input_length + {"same": 0, "valid": -span, "full": span}[padding] + stride - 1) // stride


def conv_input_length(output_length: int | None, filter_size: int, padding: str, stride: int) -> int | None:
    """Return the smallest input size that gives `output_length`."""
    if output_length is None:
        return None
    padded = {"same": filter_size // 2, "valid": 0, "full": filter_size - 1}[padding]
    return (output_length - 1) * stride - 2 * padded + filter_size


def deconv_output_length(input_length: int | None, filter_size: int, padding: str, stride: int) -> int | None:
    """Return the size of one spatial axis after a transposed convolution."""
    if input_length is None:
        return None
    change = {"same": 0, "valid": max(filter_size - stride, 0), "full": 2 - stride - filter_size}[padding]
    return input_length * stride + change
