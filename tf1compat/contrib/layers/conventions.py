"""What the functions of `contrib.layers` share: model variables, their collections, and the last steps."""

from typing import Any

from tf1compat import ops
from tf1compat.contrib.framework.model_variables import model_variable
from tf1compat.contrib.layers.utils import collect_named_outputs, get_variable_collections
from tf1compat.graph.defaults import get_collection_ref
from tf1compat.ops.variable_scopes.partitions import PartitionedVariable

NAMES = {
    "kernel": "weights",
    "bias": "biases",
    "depthwise_kernel": "depthwise_weights",
    "pointwise_kernel": "pointwise_weights",
}


def layer_scope(scope: Any, default_name: str, inputs: Any, reuse: Any, names: dict[str, str] | None = None) -> Any:
    """Open a variable scope whose variables are model variables, renamed by `names`."""

    def getter(
        getter: Any, name: str, reuse: Any = None, validate_shape: bool = True, constraint: Any = None, **request: Any
    ) -> Any:
        folder, slash, last = name.rpartition("/")
        return model_variable(folder + slash + (names or {}).get(last, last), custom_getter=getter, **request)

    return ops.variable_scope(scope, default_name, [inputs], reuse=reuse, custom_getter=getter)


def collect_variable(variable: Any, variables_collections: Any, key: str) -> None:
    """Add a variable, if there is one, to the collections that the user named for `key`."""
    if variable is not None:
        for collection in map(get_collection_ref, get_variable_collections(variables_collections, key) or ()):
            parts = variable if isinstance(variable, PartitionedVariable) else [variable]
            collection.extend([part for part in parts if part not in collection])


def parameter(name: str, shape: Any, inputs: Any, initializer: Any, variables_collections: Any, **options: Any) -> Any:
    """Return a model variable of the inputs' dtype, in the collections that the user named for it."""
    collections = get_variable_collections(variables_collections, name.removeprefix("depthwise_"))
    dtype = options.pop("dtype", inputs.dtype.base_dtype)
    return model_variable(name, shape=shape, dtype=dtype, initializer=initializer, collections=collections, **options)


def keras_format(data_format: str | None) -> str:
    """Return the name that `tf.layers` has for a layout such as "NHWC"."""
    if data_format not in (None, "NWC", "NCW", "NHWC", "NCHW", "NDHWC", "NCDHW"):
        raise ValueError(f"{data_format!r} is not a data_format.")
    return "channels_first" if data_format and data_format.startswith("NC") else "channels_last"


def finished(outputs: Any, activation_fn: Any, outputs_collections: Any, scope: Any) -> Any:
    """Apply the activation, and collect the result under the scope's name."""
    return collect_named_outputs(outputs_collections, scope.name, activation_fn(outputs) if activation_fn else outputs)
