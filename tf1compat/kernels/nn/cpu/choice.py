"""Chooses how a traced convolution or pooling is computed. Only shapes and the backend decide, so runs repeat."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tf1compat.kernels.backend import jax
from tf1compat.kernels.nn.cpu.costs import Load
from tf1compat.kernels.nn.cpu.depthwise_convolution import Depthwise
from tf1compat.kernels.nn.cpu.matrix_convolution import SPREAD, ByMatrix
from tf1compat.kernels.nn.cpu.passes import AcrossWidth, Passes
from tf1compat.kernels.nn.cpu.spectral_convolution import LONGEST_TILE, fourier, winograd
from tf1compat.kernels.nn.plain_convolution import ByXla
from tf1compat.kernels.nn.windows import Window

_LEAST_ELEMENTS = 1 << 11  # below this, nothing repays a longer compile
_MOST_PIXELS = 1 << 17  # the tables are constants of the executable
_MOST_TERMS = 32  # in one loop, each of which is compiled
_LARGEST_TEMPORARY = 1 << 23  # elements; a larger batch is taken in parts
_LONGEST_FOURIER = 40


def by_tables(window: Window, elements: int) -> bool:
    """Tell whether to pool, or convolve depthwise, with the forms of this package."""
    return window.taps <= _MOST_TERMS and _suits(window.image, elements)


def by_pixels(shape: tuple[int, ...]) -> bool:
    """Tell whether channels-last images of this shape are best held as [pixels, batch, channels]."""
    return _suits(shape[1:-1], math.prod(shape))


def _suits(image: tuple[int, ...], elements: int) -> bool:
    return elements >= _LEAST_ELEMENTS and math.prod(image) <= _MOST_PIXELS and jax.default_backend() == "cpu"


def _candidates(window: Window, load: Load, dtype: Any) -> Iterator[Any]:
    """Return the forms that can do an undilated dense convolution."""
    per_axis = [
        [1] if size == 1 or output == 1 else [1, SPREAD, 2, 4] for size, output in zip(window.size, window.output)
    ]
    matrices = (ByMatrix(window, outputs) for outputs in itertools.product(*per_axis))
    yield from (form for form in matrices if form.overlap(load) <= _MOST_TERMS)
    if dtype != np.float32:
        return
    yield from filter(None, (winograd(window, tile) for tile in range(4, LONGEST_TILE + 1)))
    if len(window.size) == 2 and min(window.size) > 1 and max(window.output) <= _LONGEST_FOURIER:
        yield fourier(window)


def _parts(form: Any, load: Load) -> int:
    """Return the fewest equal parts of the batch whose temporaries are small enough."""
    least = -(-form.largest(load) // _LARGEST_TEMPORARY)
    return next((n for n in range(least, load.batch) if load.batch % n == 0), load.batch)


def _cost(form: Any, load: Load) -> float:
    parts = _parts(form, load)
    return parts * form.cost(load._replace(batch=load.batch // parts))


@functools.lru_cache(256)
def traced_convolution(window: Window, load: Load, dtype: Any, depthwise: bool) -> Any:
    """Return the fastest form for these sizes."""
    elements = load.batch * max(math.prod(window.image) * load.channels, math.prod(window.output) * load.features)
    if depthwise:
        return Passes(Depthwise(window)) if by_tables(window, elements) else ByXla(window, depthwise)
    if window.size[-1] == window.image[-1] > 1 and window.pads[-1] == (0, 0):
        narrowed = window._replace(
            image=(*window.image[:-1], 1), size=(*window.size[:-1], 1), strides=(*window.strides[:-1], 1)
        )
        wider = load._replace(channels=load.channels * window.size[-1])
        return AcrossWidth(traced_convolution(narrowed, wider, dtype, depthwise), window.size[-1])
    only_padding = any(max(pads) >= size for pads, size in zip(window.pads, window.size))
    if not _suits(window.image, elements) or max(window.dilations) > 1 or only_padding:
        return ByXla(window)
    best = min(_candidates(window, load, dtype), key=lambda form: _cost(form, load), default=None)
    return ByXla(window) if best is None else Passes(best, _parts(best, load))
