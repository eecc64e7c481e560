"""Helpers that custom layers and libraries import."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from tf1compat.graph.naming import snake_case as to_snake_case
from tf1compat.keras.engine import naming
from tf1compat.keras.engine.network import unwrap_single as unpack_singleton
from tf1compat.keras.saving import functions


def has_arg(fn: Callable[..., Any], name: str, accept_all: bool = False) -> bool:
    """Tell whether `fn` takes the keyword `name`; with `accept_all`, `**kwargs` counts."""
    parameters = inspect.signature(fn).parameters
    return name in parameters or (accept_all and any(p.kind is p.VAR_KEYWORD for p in parameters.values()))


def to_list(x: Any, allow_tuple: bool = False) -> list[Any]:
    """Return a list as it is, and anything else in one."""
    return x if isinstance(x, list) else list(x) if allow_tuple and isinstance(x, tuple) else [x]


def is_all_none(structure: Any) -> bool:
    """Tell whether a value is None, or a list of nothing else."""
    return all(item is None for item in to_list(structure, allow_tuple=True))


def object_list_uid(object_list: Any) -> str:
    """Return a key for the identities of some objects."""
    return ", ".join(str(id(item)) for item in to_list(object_list))


def make_batches(size: int, batch_size: int) -> list[tuple[int, int]]:
    """Return the start and the end of each batch."""
    return [(start, min(start + batch_size, size)) for start in range(0, size, batch_size)]


def slice_arrays(arrays: Any, start: Any = None, stop: int | None = None) -> Any:
    """Return some rows of an array or of each in a list. `start` may hold their indices."""
    rows = start if hasattr(start, "__len__") else slice(start, stop)
    return [None if a is None else a[rows] for a in arrays] if isinstance(arrays, list) else arrays[rows]


def transpose_shape(shape: Sequence[Any], target_format: str, spatial_axes: Sequence[int]) -> Any:
    """Reorder a channels-last shape for `target_format`."""
    if target_format == "channels_last":
        return shape
    return type(shape)([*shape[: spatial_axes[0]], shape[-1], *(shape[axis] for axis in spatial_axes)])  # type: ignore[call-arg]


def func_dump(func: Callable[..., Any]) -> tuple[Any, ...]:
    """Return a reference to a function, its defaults and its closure."""
    entry = functions.serialize_function(func)[0]
    return tuple(entry) if isinstance(entry, list) else (entry, None, None)


def func_load(code: Any, defaults: Any = None, closure: Any = None, globs: Any = None) -> Callable[..., Any]:
    """Return the function of this program that `func_dump` described."""
    entry = list(code) if isinstance(code, list | tuple) else [code, defaults, closure]
    is_name = not isinstance(entry[0], str) or entry[0].isidentifier()
    return functions.deserialize_function(entry[0] if is_name else entry, None, "func_load", "func_load")
