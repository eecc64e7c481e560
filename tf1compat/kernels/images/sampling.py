"""Which input pixels, with which weights, make each output pixel along one axis of a resized image."""

import functools
from typing import NamedTuple

import numpy as np

_CUBIC_STEPS = 1024  # TF reads its cubic weights from a table of this many steps


class Taps(NamedTuple):
    """Arrays of shape [taps, outputs], and the number of inputs."""

    indices: np.ndarray
    weights: np.ndarray
    inputs: int

    def matrix(self) -> np.ndarray:
        """Return the same map as [outputs, inputs]."""
        outputs = self.indices.shape[1]
        matrix = np.zeros((outputs, self.inputs), np.float32)
        np.add.at(matrix, (np.arange(outputs), self.indices), self.weights)
        return matrix

    def transposed(self) -> Taps:
        """Return the map that carries gradients back."""
        outputs = self.indices.shape[1]
        used = self.weights != 0
        pairs, which = np.unique((self.indices * outputs + np.arange(outputs))[used], return_inverse=True)
        targets, sources = np.divmod(pairs, outputs)
        ranks = np.arange(len(pairs)) - np.searchsorted(targets, targets)
        indices = np.zeros((ranks.max(initial=0) + 1, self.inputs), np.intp)
        weights = np.zeros(indices.shape, np.float32)
        indices[ranks, targets], weights[ranks, targets] = sources, np.bincount(which, self.weights[used])
        return Taps(np.maximum.accumulate(indices), weights, outputs)


def _cubic(places: np.ndarray, inputs: int, half_pixel: bool) -> tuple[np.ndarray, np.ndarray]:
    below, steps, a = np.floor(places), np.arange(-1, 3)[:, None], -0.5 if half_pixel else -0.75
    x = np.abs(steps - np.rint((places - below) * _CUBIC_STEPS) / _CUBIC_STEPS)
    weights = np.where(x <= 1, ((a + 2) * x - (a + 3)) * x * x + 1, ((a * x - 5 * a) * x + 8 * a) * x - 4 * a)
    indices = below + steps
    if half_pixel:
        weights *= (indices >= 0) & (indices < inputs)
        weights /= weights.sum(0)
    return indices, weights


def _area(counts: np.ndarray, scale: np.float32) -> tuple[np.ndarray, np.ndarray]:
    start, stop = counts * scale, (counts + 1) * scale
    indices = np.floor(start) + np.arange(max(int((np.ceil(stop) - np.floor(start)).max()), 1))[:, None]
    return indices, np.maximum(np.minimum(indices + 1, stop) - np.maximum(indices, start), 0) / scale


@functools.lru_cache(512)
def taps(op_type: str, inputs: int, outputs: int, align_corners: bool, half_pixel: bool) -> Taps:
    """Return one axis's taps. Positions are float32, as in TF, since their rounding picks the pixels."""
    ends = int(align_corners and outputs > 1)
    scale, counts = np.float32(inputs - ends) / np.float32(outputs - ends), np.arange(outputs, dtype=np.float32)
    centres = (counts + 0.5 * half_pixel) * scale
    places = centres - 0.5 * half_pixel
    if op_type == "ResizeNearestNeighbor":
        indices, weights = np.floor(centres.astype(float) + 0.5 * align_corners)[None], np.ones((1, outputs))
    elif op_type == "ResizeBilinear":
        share = places - np.floor(places)
        indices, weights = np.stack([np.floor(places), np.ceil(places)]), np.stack([1 - share, share])
    else:
        indices, weights = _area(counts, scale) if op_type == "ResizeArea" else _cubic(places, inputs, half_pixel)
    return Taps(np.clip(indices, 0, inputs - 1).astype(np.intp), weights.astype(np.float32), inputs)


@functools.lru_cache(512)
def gradient_taps(op_type: str, inputs: int, outputs: int, align_corners: bool, half_pixel: bool) -> Taps:
    """Return the transpose of `taps`."""
    return taps(op_type, inputs, outputs, align_corners, half_pixel).transposed()
