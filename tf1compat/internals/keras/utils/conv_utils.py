"""The shape arithmetic that custom convolution layers use."""

from tf1compat.keras.engine.configured import checked_padding
from tf1compat.keras.engine.configured import layout as _format_layout
from tf1compat.keras.engine.configured import per_axis as normalize_tuple
from tf1compat.keras.engine.state import checked_data_format as normalize_data_format
from tf1compat.keras.utils.model_transforms import convert_kernel


def normalize_padding(value: str) -> str:
    """Return the padding's name in lower case."""
    return checked_padding(value, ("valid", "same", "causal"))


def convert_data_format(data_format: str, ndim: int) -> str:
    """Return `tf.nn`'s name for a data format, for tensors of rank `ndim`."""
    return _format_layout(normalize_data_format(data_format), ndim - 2)


def conv_output_length(
    input_length: int | None, filter_size: int, padding: str, stride: int, dilation: int = 1
) -> int | None:
    """Return the size of a convolution's output along one axis."""
    growth = (filter_size - 1) * dilation * {"same": 0, "causal": 0, "valid": -1, "full": 1}[padding]
    return None if input_length is None else (input_length + growth + stride - 1) // stride


def deconv_output_length(
    input_length: int | None,
    filter_size: int,
    padding: str,
    output_padding: int | None = None,
    stride: int = 0,
    dilation: int = 1,
) -> int | None:
    """Return the size of a transposed convolution's output along one axis."""
    reach = (filter_size - 1) * dilation + 1
    if input_length is None:
        return None
    if output_padding is None:
        return input_length * stride + {"same": 0, "valid": max(reach - stride, 0), "full": 2 - stride - reach}[padding]
    margin = {"same": reach // 2, "valid": 0, "full": reach - 1}[padding]
    return (input_length - 1) * stride + reach - 2 * margin + output_padding


def deconv_length(
    dim_size: int | None,
    stride_size: int,
    kernel_size: int,
    padding: str,
    output_padding: int | None = None,
    dilation: int = 1,
) -> int | None:
    """`deconv_output_length` with standalone Keras's order of parameters."""
    return deconv_output_length(dim_size, kernel_size, padding, output_padding, stride_size, dilation)
