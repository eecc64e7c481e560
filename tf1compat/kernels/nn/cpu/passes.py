"""Gives a form the interface of XLA's own convolution: channels-last images, any batch, any order of derivative."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.kernels.backend import Array, jax, jnp, lax
from tf1compat.kernels.nn.cpu.pixels import by_example, by_pixel, stored

Pass = Callable[[Array, Array], Array]


def _bilinear(function: Pass, pullback: Callable[[Array, Array, Array], tuple[Array, Array]]) -> Pass:
    # Layers of one shape share a trace.
    traced_once = jax.jit(function, inline=True)
    wrapped = jax.custom_vjp(traced_once)
    wrapped.defvjp(lambda a, b: (wrapped(a, b), (a, b)), lambda kept, g: pullback(kept[0], kept[1], g))
    return wrapped


class Passes:
    """A form's three passes, each the others' derivative, taking the batch in so many parts."""

    def __init__(self, form: Any, parts: int = 1) -> None:
        self.form, self.window, self._parts = form, form.window, parts
        self.output: Pass = _bilinear(self._output, lambda x, w, g: (self.to_input(w, g), self.to_filter(x, g)))
        self.to_input: Pass = _bilinear(self._to_input, lambda w, g, h: (self.to_filter(h, g), self.output(h, w)))
        self.to_filter: Pass = _bilinear(self._to_filter, lambda x, g, h: (self.to_input(h, g), self.output(x, h)))

    def _split(self, x: Array) -> Array:
        return x.reshape(self._parts, -1, *x.shape[1:])

    def _in_parts(self, function: Callable[[Array], Array], x: Array) -> Array:
        if self._parts == 1:
            return function(x)
        result = lax.map(function, self._split(x))
        return result.reshape(-1, *result.shape[2:])

    def _with_exact_zeros(self, result: Array, source: Array, transposed: bool) -> Array:
        """Zero the pixels that only zeros reach, where a transform leaves rounding errors.

        A blank background under a zero bias sits exactly on ReLU's kink, so those errors would change gradients.
        """
        if self.form.exact_zeros:
            return result
        window = self.window
        live = abs(source).max(-1).reshape(*(window.output if transposed else window.image), -1)
        edges = [
            (size - 1 - before, size - 1 - after, stride - 1) if transposed else (before, after, 0)
            for size, stride, (before, after) in zip(window.size, window.strides, window.pads)
        ]
        live = lax.pad(live, np.float32(0), [*edges, (0, 0, 0)])
        for axis, (size, stride) in enumerate(zip(window.size, window.strides)):
            live, places = stored(live), live.shape[axis] - size + 1
            seen = [lax.slice_in_dim(live, tap, tap + places, 1 if transposed else stride, axis) for tap in range(size)]
            live = functools.reduce(lax.add, seen)
        return jnp.where(stored(live).reshape(*result.shape[:2], 1) == 0, 0, result)

    def _output(self, x: Array, w: Array) -> Array:
        def part(x: Array) -> Array:
            x = by_pixel(x)
            y = self.form.output(x, w.reshape(-1, *w.shape[-2:]))
            return by_example(self._with_exact_zeros(y, x, transposed=False), self.window.output)

        return self._in_parts(part, x)

    def _to_input(self, w: Array, g: Array) -> Array:
        def part(g: Array) -> Array:
            g = by_pixel(g)
            x = self.form.to_input(w.reshape(-1, *w.shape[-2:]), g)
            return by_example(self._with_exact_zeros(x, g, transposed=True), self.window.image)

        return self._in_parts(part, g)

    def _to_filter(self, x: Array, g: Array) -> Array:
        def part(x: Array, g: Array) -> Array:
            return self.form.to_filter(by_pixel(x), by_pixel(g))

        if self._parts == 1:
            total = part(x, g)
        else:
            xs, gs = self._split(x), self._split(g)
            shape = jax.eval_shape(part, xs[0], gs[0])
            total = lax.fori_loop(0, self._parts, lambda i, sum: sum + part(xs[i], gs[i]), jnp.zeros_like(shape))
        return stored(total).reshape(*self.window.size, *total.shape[1:])


class AcrossWidth:
    """A filter as wide as the image, as text models have: the last spatial axis joins the channels."""

    def __init__(self, narrow: Any, width: int) -> None:
        self._narrow, self._width = narrow, width

    def output(self, x: Array, w: Array) -> Array:
        return self._narrow.output(x.reshape(*x.shape[:-2], 1, -1), w.reshape(*w.shape[:-3], 1, -1, w.shape[-1]))

    def to_input(self, w: Array, g: Array) -> Array:
        x = self._narrow.to_input(w.reshape(*w.shape[:-3], 1, -1, w.shape[-1]), g)
        return x.reshape(*x.shape[:-2], self._width, -1)

    def to_filter(self, x: Array, g: Array) -> Array:
        w = self._narrow.to_filter(x.reshape(*x.shape[:-2], 1, -1), g)
        return w.reshape(*w.shape[:-3], self._width, -1, w.shape[-1])
