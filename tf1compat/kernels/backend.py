"""What kernels use besides their array namespace: JAX loaded on demand, checks, and scatters."""

import sys
import threading
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.kernels.floating_point import default_floating_point
from tf1compat.kernels.lazy_imports import import_library

Array = Any  # a NumPy array or scalar, or a JAX tracer
Namespace = Any  # numpy or jax.numpy


class LazyModule:
    """A module that is imported when one of its names is first used."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("__"):
            raise AttributeError(attribute)
        with default_floating_point():  # Modules compute constants, such as the smallest subnormal, when imported.
            value = getattr(import_library(self._name), attribute)
        setattr(self, attribute, value)
        return value


jax: Any = LazyModule("jax")
jnp: Any = LazyModule("jax.numpy")
lax: Any = LazyModule("jax.lax")
_scipy_special, _jax_special = LazyModule("scipy.special"), LazyModule("jax.scipy.special")


def special(xp: Namespace) -> Any:
    """Return the special functions for a namespace. Importing SciPy's takes a fifth of a second."""
    return _scipy_special if xp is np else _jax_special


def is_concrete(value: Any) -> bool:
    """Tell whether a value is at hand, rather than being traced."""
    return isinstance(value, (np.ndarray, np.generic, int, float, bytes))


def is_device_array(value: object) -> bool:
    """Tell whether a value is a JAX array, without importing JAX."""
    module = sys.modules.get("jax")
    return not is_concrete(value) and isinstance(value, getattr(module, "Array", ()))


class Untraceable(Exception):
    """This cannot be part of an executable, so the runtime must run it step by step."""


class _Tracing(threading.local):
    effects: Any = None  # collects checks and deferred calls while a region is traced
    mutable_buffers: Collection[
        int
    ] = ()  # the ids of variables' arrays that `scatter` may edit: nothing else sees them


tracing = _Tracing()


def check_condition(
    ok: Array,
    message: str | Callable[..., str],
    *values: Array,
    error: type[Any] = errors.InvalidArgumentError,
) -> None:
    """Fail the run unless all of `ok` holds, with `message.format(*values)` or `message(*values)`.

    Under tracing the error is raised after the executable has run, and the variable writes that follow
    the check are held back. The kernel goes on meanwhile, so what it does next must be harmless.
    """

    def fail(*concrete: Array) -> None:
        raise error(None, None, message.format(*concrete) if isinstance(message, str) else message(*concrete))

    if is_concrete(ok) and (ok.all() if isinstance(ok, np.ndarray) else ok):
        return
    if tracing.effects is None:
        fail(*values)
    else:
        tracing.effects.check(jnp.all(ok), fail, values)


def defer_effect(action: Callable[..., None], *values: Array) -> None:
    """Call `action` on the host with these values: now, or under tracing after the executable has run."""
    if tracing.effects is None:
        action(*values)
    else:
        tracing.effects.defer(action, values)


_UFUNCS = {"add": np.add, "multiply": np.multiply, "min": np.minimum, "max": np.maximum}


def scatter(xp: Namespace, base: Array, index: Any, updates: Array, how: str = "set") -> Array:
    """Return `base` with `updates` combined into `base[index]`, by "set", "add", "multiply", "min" or "max".

    Under tracing, an index past the end is dropped.
    """
    if xp is not np:
        return getattr(xp.asarray(base).at[index], how)(updates, mode="drop")
    result = base if id(base) in tracing.mutable_buffers else np.array(base, order="C")
    if how == "set":
        result[index] = updates[()] if isinstance(updates, np.ndarray) else updates  # a lone string unwrapped
    elif isinstance(index, np.ndarray) and index.dtype.kind == "i" and result.ndim > 1 and result.size:
        # `ufunc.at` is fast only in one dimension.
        width = result[0].size
        flat = index.reshape(-1, 1).astype(np.intp) * width + np.arange(width)
        spread = np.broadcast_to(updates, index.shape + result.shape[1:])
        _UFUNCS[how].at(result.reshape(-1), flat.reshape(-1), spread.reshape(-1))
    else:
        _UFUNCS[how].at(result, index, updates)
    return result


def convert_mask(xp: Namespace, mask: Array, dtype: np.dtype) -> Array:
    """Return booleans as ones and zeros of `dtype`, whose product with NaN or infinity is NaN in both tiers."""
    # XLA would turn a product with a converted mask into a selection, which gives 0.
    return mask.astype(dtype) if xp is np else xp.where(mask, np.ones((), dtype), np.zeros((), dtype))


def sum_to_shape(xp: Namespace, x: Array, shape: tuple[int, ...]) -> Array:
    """Undo broadcasting: sum `x` over the axes along which an array of `shape` was repeated."""
    if x.shape == shape:
        return x
    extra = x.ndim - len(shape)
    axes = tuple(i for i, size in enumerate(x.shape) if i < extra or (shape[i - extra] == 1 and size != 1))
    return xp.sum(x, axis=axes, dtype=x.dtype).reshape(shape)
