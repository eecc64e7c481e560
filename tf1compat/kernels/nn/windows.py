"""The geometry of a window that slides over the spatial axes of a channels-last array."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from tf1compat.graph import errors
from tf1compat.kernels.backend import Array, Namespace, lax
from tf1compat.kernels.nn.channels import entries_to_last

Sizes = tuple[int, ...]
Pads = tuple[tuple[int, int], ...]


class Window(NamedTuple):
    """Each field has an entry per spatial axis."""

    image: Sizes
    size: Sizes
    strides: Sizes
    dilations: Sizes
    pads: Pads  # what the window overhangs; negative where it never reaches the image's end
    output: Sizes

    @property
    def taps(self) -> int:
        """The number of positions inside the window."""
        return math.prod(self.size)

    @property
    def is_whole(self) -> bool:
        """Whether the window is the image."""
        return self.size == self.image and not any(map(any, self.pads))

    def tap_slices(self) -> Iterator[tuple[slice, ...]]:
        """For each position inside the window, in row-major order: what it sees of the padded image."""
        per_axis = [
            [slice(tap * d, tap * d + (n - 1) * s + 1, s) for tap in range(k)]
            for k, s, d, n in zip(self.size, self.strides, self.dilations, self.output)
        ]
        return ((slice(None), *parts) for parts in itertools.product(*per_axis))


def output_size(image: int | None, size: int | None, stride: int, dilation: int, padding: Any) -> int | None:
    """Return how many places a window takes along an axis, with "SAME", "VALID" or a pair of pads."""
    if image is not None and padding == "SAME":
        return -(-image // stride)
    if image is None or size is None:
        return None
    room = image + (0 if padding == "VALID" else sum(padding)) - (size - 1) * dilation - 1
    if room < 0:
        raise ValueError(f"Negative dimension size: a window of {size} does not fit an axis of {image}")
    return room // stride + 1


def _per_axis(padding: Any, rank: int) -> Sequence[Any]:
    return [padding] * rank if isinstance(padding, str) else padding


def output_sizes(
    image: Sequence[Any], size: Sequence[Any], strides: Sizes, dilations: Sizes, padding: Any
) -> tuple[Any, ...]:
    """Return `output_size` for each axis."""
    return tuple(map(output_size, image, size, strides, dilations, _per_axis(padding, len(image))))


@functools.lru_cache(1024)
def window_over(image: Sizes, size: Sizes, strides: Sizes, dilations: Sizes, padding: str | Pads) -> Window:
    """Return the geometry for TF's padding, which puts the odd cell of "SAME" at the end."""
    output = output_sizes(image, size, strides, dilations, padding)
    pads = []
    for n, k, s, d, m, pad in zip(image, size, strides, dilations, output, _per_axis(padding, len(image))):
        overhang = (m - 1) * s + (k - 1) * d + 1 - n
        before = max(overhang, 0) // 2 if pad == "SAME" else 0 if pad == "VALID" else pad[0]
        pads.append((before, overhang - before))
    return Window(image, size, strides, dilations, tuple(pads), output)


def spatial_entries(label: str, entries: Sequence[int], rank: int, data_format: str = "NHWC") -> Sizes:
    """Return the spatial part of an attribute with an entry per axis, such as `strides`."""
    if len(entries) != rank + 2:
        raise ValueError(f"{label} must have {rank + 2} entries, but has {len(entries)}")
    spatial = tuple(int(n) for n in entries_to_last(entries, data_format)[1:-1])
    if min(spatial) < 1:
        raise ValueError(f"{label} must be positive, but is {list(entries)}")
    return spatial


def require_spatial(
    label: str, entries: Sequence[int], data_format: str = "NHWC", error: Any = errors.InvalidArgumentError
) -> None:
    """Refuse a window or a stride along the batch or the channels. TF does so only when the node runs."""
    ordered = entries_to_last(entries, data_format)
    if ordered[0] != 1 or ordered[-1] != 1:
        raise error(None, None, f"{label} must be 1 for the batch and the channels, but is {list(entries)}.")


def pad_image(xp: Namespace, x: Array, pads: Sequence[tuple[int, int]], fill: Any = 0) -> Array:
    """Pad the axes after the first; a negative amount crops."""
    if not any(before or after for before, after in pads):
        return x
    pads = [(0, 0), *pads, *[(0, 0)] * (x.ndim - 1 - len(pads))]
    if xp is not np:
        return lax.pad(x, np.array(fill, x.dtype), [(before, after, 0) for before, after in pads])
    kept = x[tuple(slice(max(-a, 0), max(n + min(b, 0), 0)) for (a, b), n in zip(pads, x.shape))]
    if all(max(pair) <= 0 for pair in pads):
        return kept
    result = np.full([n + a + b for (a, b), n in zip(pads, x.shape)], fill, x.dtype)
    result[tuple(slice(max(a, 0), max(a, 0) + n) for (a, _), n in zip(pads, kept.shape))] = kept
    return result


def tap_views(xp: Namespace, x: Array, window: Window, fill: Any = 0) -> list[Array]:
    """Return what each position inside the window sees: arrays with the output's spatial shape."""
    padded = pad_image(xp, x, window.pads, fill)
    if xp is np:
        return [padded[index] for index in window.tap_slices()]
    rest = x.shape[1 + len(window.size) :]
    return [
        lax.slice(
            padded,
            (0, *(part.start for part in parts), *[0] * len(rest)),
            (len(x), *(part.stop for part in parts), *rest),
            (1, *window.strides, *[1] * len(rest)),
        )
        for _, *parts in window.tap_slices()
    ]


def patches(xp: Namespace, x: Array, window: Window, fill: Any = 0) -> Array:
    """Return every window's contents, shaped [batch, *output, taps, channels]."""
    shape = (len(x), *window.output, window.taps, x.shape[-1])
    if xp is not np:
        return xp.stack(tap_views(xp, x, window, fill), -2)
    padded = pad_image(np, x, window.pads, fill)
    batch, *steps, channel = padded.strides
    view = np.lib.stride_tricks.as_strided(
        padded,
        (len(x), *window.output, *window.size, x.shape[-1]),
        (batch, *np.multiply(steps, window.strides), *np.multiply(steps, window.dilations), channel),
        writeable=False,
    )
    return view.reshape(shape)


def overlap_add(xp: Namespace, parts: Sequence[Array], window: Window) -> Array:
    """The transpose of `tap_views`: add what each position inside the window holds into the image."""
    if xp is np:
        padded = [n + before + after for n, (before, after) in zip(window.image, window.pads)]
        total = np.zeros((len(parts[0]), *padded, parts[0].shape[-1]), parts[0].dtype)
        for index, part in zip(window.tap_slices(), parts):
            total[index] += part
        return pad_image(np, total, [(-before, -after) for before, after in window.pads])
    spread = []
    for (_, *spatial), part in zip(window.tap_slices(), parts):
        gaps = [
            (at.start - before, n + before - at.stop, at.step - 1)
            for at, n, (before, _) in zip(spatial, window.image, window.pads)
        ]
        spread.append(lax.pad(part, np.zeros((), part.dtype), [(0, 0, 0), *gaps, (0, 0, 0)]))
    return functools.reduce(lax.add, spread)


def lowest(dtype: np.dtype[Any]) -> Any:
    """Return the value that no maximum is changed by."""
    return np.iinfo(dtype).min if dtype.kind in "iu" else -np.inf


def first_matches(candidates: Sequence[Array], best: Array) -> list[Array]:
    """Return where each candidate is the first to equal `best`. On a tie TF picks that one."""
    masks, taken = [], None
    for candidate in candidates:
        hit = candidate == best
        masks.append(hit if taken is None else hit & ~taken)
        taken = hit if taken is None else taken | hit
    return masks
