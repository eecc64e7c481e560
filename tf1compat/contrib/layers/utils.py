"""`contrib.layers.utils`: named outputs, collections by key, and readers of shapes."""

import collections
from typing import Any

from tf1compat import ops
from tf1compat.graph import constant_folding
from tf1compat.graph.defaults import add_to_collections, get_collection, get_collection_ref
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.engine.configured import per_axis
from tf1compat.keras.engine.phases import smart_cond

static_cond = smart_cond
NamedOutputs = collections.namedtuple("NamedOutputs", ["name", "outputs"])


def append_tensor_alias(tensor: Any, alias: str) -> Any:
    """Give a tensor one more name, for `convert_collection_to_dict`."""
    tensor.aliases = [*getattr(tensor, "aliases", ()), alias.removesuffix("/")]
    return tensor


def collect_named_outputs(collections: Any, alias: str, outputs: Any) -> Any:
    """Add `outputs` to some collections under `alias`, and return it."""
    if collections:
        add_to_collections(collections, append_tensor_alias(outputs, alias))
    return outputs


def get_tensor_aliases(tensor: Any) -> list[str]:
    """Return a tensor's aliases, or else its name."""
    return getattr(tensor, "aliases", None) or [tensor.name.removesuffix(":0")]


def gather_tensors_aliases(tensors: Any) -> list[str]:
    """Return the aliases of all the tensors."""
    return [alias for tensor in tensors for alias in get_tensor_aliases(tensor)]


def convert_collection_to_dict(collection: Any, clear_collection: bool = False) -> dict[str, Any]:
    """Return a collection's tensors by alias."""
    named = collections.OrderedDict((alias, t) for t in get_collection(collection) for alias in get_tensor_aliases(t))
    if clear_collection:
        get_collection_ref(collection).clear()
    return named


def constant_value(value_or_tensor_or_var: Any, dtype: Any = None) -> Any:
    """Return a value that is known while building, or else None."""
    value = value_or_tensor_or_var
    if value is None:
        raise ValueError("constant_value needs a value, not None.")
    if not ops.is_tensor(value):
        return value
    if dtype and value.dtype != dtype:
        raise ValueError(f"{value.name} has type {value.dtype.name}, not {dtype}.")
    return None if isinstance(value, ops.Variable) else constant_folding.constant_value(value)


def get_variable_collections(variables_collections: Any, name: str) -> Any:
    """Return the collections for the variable `name`, from a list for all or a dict by name."""
    return variables_collections.get(name) if isinstance(variables_collections, dict) else variables_collections


def _size(shape: Any, axis: int, min_rank: int) -> int:
    shape = TensorShape(shape)
    if shape.ndims is None or shape.ndims < min_rank or shape[axis].value is None:
        raise ValueError(f"The shape {shape} needs at least {min_rank} axes and a known size on axis {axis}.")
    return shape[axis].value


def first_dimension(shape: Any, min_rank: int = 1) -> int:
    """Return the known size of the first axis."""
    return _size(shape, 0, min_rank)


def last_dimension(shape: Any, min_rank: int = 1) -> int:
    """Return the known size of the last axis."""
    return _size(shape, -1, min_rank)


def channel_dimension(shape: Any, data_format: str, min_rank: int = 1) -> int:
    """Return the known number of channels."""
    return _size(shape, 1 if data_format == "channels_first" else -1, min_rank)


def two_element_tuple(int_or_tuple: Any) -> tuple[int, ...]:
    """Return a height and a width, from one integer or two."""
    return per_axis(int_or_tuple, 2, "int_or_tuple")


def n_positive_integers(n: int, value: Any) -> tuple[int, ...]:
    """Return `n` positive integers, from one or `n`."""
    sizes = per_axis(value, n, "value")
    if min(sizes) < 1:
        raise ValueError(f"Expected positive integers, not {value!r}.")
    return sizes
