"""Keras 1's argument names, which Keras 2 still accepts."""

from collections.abc import Callable, Collection
from typing import Any

DATA_FORMATS = {"tf": "channels_last", "th": "channels_first", "default": None}
# An old name becomes the first of these that the callee has.
_RENAMES = {
    "output_dim": "units",
    "init": "kernel_initializer embeddings_initializer alpha_initializer depthwise_initializer",
    "inner_init": "recurrent_initializer",
    "inner_activation": "recurrent_activation",
    "W_regularizer": "kernel_regularizer embeddings_regularizer",
    "U_regularizer": "recurrent_regularizer",
    "b_regularizer": "bias_regularizer",
    "W_constraint": "kernel_constraint embeddings_constraint",
    "b_constraint": "bias_constraint",
    "bias": "use_bias",
    "p": "rate",
    "sigma": "stddev",
    "dropout_W": "dropout",
    "dropout_U": "recurrent_dropout",
    "consume_less": "implementation",
    "forget_bias_init": "unit_forget_bias",
    "nb_filter": "filters",
    "filter_length": "kernel_size",
    "pool_length": "pool_size",
    "length": "size",
    **dict.fromkeys(["stride", "subsample", "subsample_length"], "strides"),
    "atrous_rate": "dilation_rate",
    "border_mode": "padding",
    "dim_ordering": "data_format",
    "beta_init": "beta_initializer",
    "gamma_init": "gamma_initializer",
    "input": "inputs",
    "output": "outputs",
    "input_dtype": "dtype",
    "samples_per_epoch": "steps_per_epoch",
    "val_samples": "steps",
    "nb_epoch": "epochs",
    "nb_val_samples": "validation_steps",
    "nb_worker": "workers",
    "pickle_safe": "use_multiprocessing",
    "max_q_size": "max_queue_size",
}
_VALUES: dict[str, dict[Any, Any]] = {
    "dim_ordering": DATA_FORMATS,
    "consume_less": {"cpu": 1, "mem": 1, "gpu": 2},
    "forget_bias_init": {"one": True, "zero": False},
}


def rename_arguments(kwargs: dict[str, Any], parameters: Collection[str]) -> dict[str, Any]:
    """Return `kwargs` under the names in `parameters`."""
    renamed = dict(kwargs)
    for old in kwargs.keys() & _RENAMES.keys() - set(parameters):
        if new := next((name for name in _RENAMES[old].split() if name in parameters), None):
            if new in renamed:
                raise TypeError(f"Got both the Keras 1 argument `{old}` and the Keras 2 argument `{new}`.")
            value = renamed.pop(old)
            renamed[new] = _VALUES[old].get(value, value) if old in _VALUES else value
    return renamed


def convert_layer_arguments(
    layer_class: type, parameters: Collection[str], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """Return a layer constructor's arguments in Keras 2's form."""
    kwargs, rank = rename_arguments(kwargs, [*parameters, "dtype"]), getattr(layer_class, "rank", 0)
    if "kernel_size" in parameters and "filters" in parameters and rank > 1:
        # Convolution2D(32, 3, 3) has a 3 x 3 kernel, not a stride of 3.
        keys = ("nb_row", "nb_col") if rank == 2 else ("kernel_dim1", "kernel_dim2", "kernel_dim3")
        sizes = (*args[1:], *(kwargs.pop(key) for key in keys if key in kwargs))
        if len(sizes) == rank and all(isinstance(size, int) for size in sizes):
            args, kwargs["kernel_size"] = args[:1], sizes
        if layer_class.__name__ == "Conv2DTranspose":
            kwargs.pop("output_shape", None)
    if "kernel_size" in parameters and rank == 1 and "input_dim" in kwargs:
        kwargs["input_shape"] = kwargs.pop("input_length", None), kwargs.pop("input_dim")
    if "mask_zero" in parameters:
        kwargs.pop("dropout", None)  # Keras 2 ignores it as well.
    if "momentum" in parameters and kwargs.pop("mode", 0) != 0:
        raise TypeError("The `mode` argument of BatchNormalization no longer exists.")
    return args, kwargs


def legacy_get_updates_support[T: Callable[..., Any]](get_updates: T) -> T:
    """Decorate an optimizer's `get_updates`. Models pass `loss` and `params` by keyword, so it needs no change."""
    return get_updates
