"""What the built-in layers share: storing their arguments, and the forms those arguments take."""

import operator
from collections.abc import Iterable
from typing import Any

from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.engine.base_layer import Layer


def configure(layer: Layer, arguments: dict[str, Any]) -> None:
    """Store a constructor's `locals()` as attributes, reading each by the last word of its name."""
    for name, value in arguments.items():
        if name not in ("self", "kwargs", "__class__", "name", "trainable"):
            setattr(layer, name, layer._resolve_argument(name, value))


def configured_weight(layer: Layer, name: str, shape: Any, prefix: str | None = None, **options: Any) -> Any:
    """Add a weight with the layer's `PREFIX_initializer`, `PREFIX_regularizer` and `PREFIX_constraint`."""
    kinds = ("initializer", "regularizer", "constraint")
    settings = {kind: getattr(layer, f"{prefix or name}_{kind}", None) for kind in kinds}
    return layer.add_weight(name=name, shape=shape, **(settings | options))


def per_axis(value: Any, rank: int, name: str) -> tuple[int, ...]:
    """Return one integer per spatial axis, from one integer or `rank` of them."""
    try:
        sizes = tuple(map(int, value)) if isinstance(value, Iterable) else (operator.index(value),) * rank
    except TypeError, ValueError:
        sizes = ()
    if len(sizes) != rank:
        raise ValueError(f"`{name}` must be an integer or {rank} integers, not {value!r}.")
    return sizes


def checked_padding(padding: str, allowed: tuple[str, ...] = ("valid", "same")) -> str:
    """Return the padding's name in lower case."""
    if padding.lower() not in allowed:
        raise ValueError(f"`padding` must be one of {', '.join(allowed)}, not {padding!r}.")
    return padding.lower()


def known_size(shape: Any, axis: int, layer: Layer) -> int:
    """Return the size of an axis that a layer's variables depend on."""
    size = TensorShape(shape)[axis].value
    if size is None:
        raise ValueError(f"Layer {layer.name} needs to know the size of axis {axis}, but the shape is {shape}.")
    return size


def layout(data_format: str, rank: int) -> str:
    """Return `tf.nn`'s name for a Keras data format, such as "NHWC"."""
    spatial = "DHW"[-rank:]
    return f"N{spatial}C" if data_format == "channels_last" else f"NC{spatial}"


def arranged(data_format: str, batch: Any, spatial: Iterable[Any], channels: Any) -> list[Any]:
    """Return a value for each axis, in the order of `data_format`."""
    return [batch, *spatial, channels] if data_format == "channels_last" else [batch, channels, *spatial]


def spatial_axes(data_format: str, rank: int) -> list[int]:
    """Return the positions of the spatial axes."""
    first = 1 if data_format == "channels_last" else 2
    return list(range(first, first + rank))
