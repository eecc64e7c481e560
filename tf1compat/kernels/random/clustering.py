"""The k-means++ choice of initial centers."""

import math

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.random import philox
from tf1compat.kernels.shape_rules import with_rank


def _infer_centers_shape(node: Node) -> Shape:
    return None, with_rank(node.shapes[0], 2)[1]


@kernel("KmeansPlusPlusInitialization", infer_shape=_infer_centers_shape, pullback=NO_GRADIENT, host_only=True)
def choose_centers(xp: Namespace, points: Array, count: Array, seed: Array, retry_count: Array) -> Array:
    """Draw each center in proportion to its squared distance from earlier ones, keeping the best of several draws."""
    if not 0 < count <= len(points):
        raise ValueError(f"num_to_sample must be between 1 and the number of points, {len(points)}, but is {count}.")
    stream = philox.Stream(state=np.array([int(seed) % 2**64, 0, 0], np.uint64))
    draw_count = 1 + (retry_count if retry_count >= 0 else 2 + int(math.log(count)))
    distances = np.full(len(points), np.inf, np.float32)
    chosen: list[int] = []

    def draw_index(cumulative: Array) -> int:
        if not chosen:
            return (stream.word() | stream.word() << 32) % len(points)
        threshold = np.float32((stream.word() & 0x7FFFFF) / 2**23) * cumulative[-1]
        return min(int(np.searchsorted(cumulative, threshold, "right")), len(points) - 1)

    for _ in range(count):
        cumulative = np.cumsum(distances)
        candidates = [draw_index(cumulative) for _ in range(draw_count)]
        outcomes = [np.minimum(distances, np.square(points - points[index]).sum(1)) for index in candidates]
        best = np.argmin([outcome.sum() for outcome in outcomes])
        distances = outcomes[best]
        chosen.append(candidates[best])
    return points[chosen]
