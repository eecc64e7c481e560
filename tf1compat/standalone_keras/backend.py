"""The functions of `keras.backend` that `tf.keras.backend` lacks, or defines otherwise."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph.defaults import init_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.backend import entropies
from tf1compat.keras.engine import state
from tf1compat.keras.layers.reshaping import UpSampling2D
from tf1compat.runtime.devices import list_local_devices
from tf1compat.standalone_keras.base_layer import adapt_class
from tf1compat.standalone_keras.legacy_arguments import DATA_FORMATS

__all__ = [
    "binary_crossentropy",
    "categorical_crossentropy",
    "image_dim_ordering",
    "moving_average_update",
    "resize_images",
    "set_image_dim_ordering",
    "sparse_categorical_crossentropy",
]
_BACKEND = "tensorflow"


def image_dim_ordering() -> str:
    """Return "tf" if images have their channels last, and otherwise "th"."""
    return "tf" if state.image_data_format() == "channels_last" else "th"


def set_image_dim_ordering(dim_ordering: str) -> None:
    """Set the default data format by its Keras 1 name."""
    state.set_image_data_format(DATA_FORMATS.get(dim_ordering) or dim_ordering)


def _get_available_gpus() -> list[str]:
    return [device.name for device in list_local_devices() if device.device_type == "GPU"]


def _clip(probabilities: Any) -> Tensor:
    return ops.clip_by_value(probabilities, state.epsilon(), 1 - state.epsilon())


def binary_crossentropy(target: Any, output: Any, from_logits: bool = False) -> Tensor:
    """Return each element's cross-entropy, with probabilities clipped."""
    if not from_logits:
        output = _clip(output)
        output = ops.log(output / (1 - output))
    return nn.sigmoid_cross_entropy_with_logits(labels=target, logits=output)


def categorical_crossentropy(target: Any, output: Any, from_logits: bool = False, axis: int = -1) -> Tensor:
    """Return the cross-entropy of one-hot targets, with probabilities clipped."""
    if from_logits:
        return entropies.categorical_crossentropy(target, output, True, axis)
    return -ops.reduce_sum(target * ops.log(_clip(output / ops.reduce_sum(output, axis, True))), axis)


def sparse_categorical_crossentropy(target: Any, output: Any, from_logits: bool = False, axis: int = -1) -> Tensor:
    """Return the cross-entropy of class numbers, with probabilities clipped."""
    return entropies.sparse_categorical_crossentropy(
        target, output if from_logits else ops.log(_clip(output)), True, axis
    )


def moving_average_update(x: Any, value: Any, momentum: Any) -> Any:
    """Set `x` to the moving average of `value` since training began, corrected for having started at zero."""
    with init_scope():
        biased, step = (
            state.track_variable(
                ops.Variable(ops.zeros(shape, x.dtype.base_dtype), False, name=name, use_resource=True)
            )
            for shape, name in ((x.shape, "biased"), ((), "local_step"))
        )
    average = biased.assign(biased - (biased - value) * (1 - momentum))
    return ops.assign(x, average / (1 - ops.pow(ops.cast(momentum, step.dtype), step.assign_add(1.0))))


def resize_images(
    x: Any, height_factor: int, width_factor: int, data_format: str, interpolation: str = "nearest"
) -> Tensor:
    """Enlarge images by whole factors."""
    return adapt_class(UpSampling2D)((height_factor, width_factor), data_format, interpolation, name="resize").call(x)
