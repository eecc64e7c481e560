"""Bounding boxes: suppressing overlaps, drawing them, and sampling crops that cover them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tf1compat.graph.registry import NO_GRADIENT, Node, kernel
from tf1compat.graph.shapes import Shape, merge_shapes
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.random import philox
from tf1compat.kernels.shape_rules import with_rank

_HOST: dict[str, Any] = {"host_only": True, "pullback": NO_GRADIENT}
# TF's ten colours, as halves of red, green and blue.
_HALVES = ("220", "002", "200", "020", "101", "110", "100", "001", "022", "202")
_PALETTE = np.array([[*map(int, rgb), 2] for rgb in _HALVES]) / 2

Overlaps = Callable[[int, Array], Array]  # of one box with some others


def _overlaps_of(boxes: Array) -> Overlaps:
    boxes = boxes.astype(np.float32)
    (top, left), (bottom, right) = np.minimum(boxes.T[:2], boxes.T[2:]), np.maximum(boxes.T[:2], boxes.T[2:])
    areas = (bottom - top) * (right - left)

    def overlaps(one: int, others: Array) -> Array:
        height = np.minimum(bottom[one], bottom[others]) - np.maximum(top[one], top[others])
        width = np.minimum(right[one], right[others]) - np.maximum(left[one], left[others])
        shared = np.maximum(height, 0) * np.maximum(width, 0)
        return shared / np.where(shared > 0, areas[one] + areas[others] - shared, 1)

    return overlaps


def _suppress(
    overlaps: Overlaps, scores: Array, most: int, limit: float, least_score: float, sigma: float = 0
) -> tuple[Array, Array]:
    """Return the boxes that survive, best first, and their scores. With `sigma`, overlaps also lower scores."""
    waiting = np.flatnonzero(scores > least_score)
    remaining, chosen_scores = scores[waiting], []
    chosen: list[Any] = []
    while len(waiting) and len(chosen) < most:
        best = remaining.argmax()
        chosen.append(waiting[best])
        chosen_scores.append(remaining[best])
        shared = overlaps(waiting[best], waiting)
        if sigma > 0:
            remaining = remaining * np.exp(-0.5 / sigma * shared * shared)
        kept = (shared < limit) & (remaining > least_score)
        kept[best] = False
        waiting, remaining = waiting[kept], remaining[kept]
    return np.array(chosen, np.int32), np.array(chosen_scores, scores.dtype)


def _check_threshold(limit: Any) -> None:
    if not 0 <= limit <= 1:
        raise ValueError(f"iou_threshold must be in [0, 1], not {limit}")


def _padded(values: Array, length: int) -> Array:
    return np.pad(values, [(0, length - len(values))] + [(0, 0)] * (values.ndim - 1))


def _survivor_shapes(node: Node) -> list[Shape]:
    merge_shapes(node.shapes[0], (*with_rank(node.shapes[1], 1), 4))
    for limit_shape in node.shapes[2:]:
        with_rank(limit_shape, 0)
    most = node.value(2) if node.attrs.get("pad_to_max_output_size") else None
    vector = (None if most is None else int(most),)
    return [vector] if node.num_outputs == 1 else [*[vector] * (node.num_outputs - 1), ()]


@kernel(" ".join(f"NonMaxSuppression{v}" for v in ("", "V2", "V3", "V4", "V5")), infer_shape=_survivor_shapes, **_HOST)
def non_max_suppression(xp: Namespace, boxes: Array, scores: Array, most: Array, *given: Array, op: Any) -> Any:
    defaults: list[Any] = [op.attrs.get("iou_threshold"), -np.inf, 0]
    limit, least_score, sigma = list(given) + defaults[len(given) :]
    _check_threshold(limit)
    if sigma < 0:
        raise ValueError(f"soft_nms_sigma cannot be negative: {sigma}")
    found = _suppress(_overlaps_of(boxes), scores, most, limit, least_score, sigma)
    if len(op.outputs) == 1:
        return found[0]
    length = int(most) if op.attrs["pad_to_max_output_size"] else len(found[0])
    return [*(_padded(part, length) for part in found[: len(op.outputs) - 1]), np.int32(len(found[0]))]


def _overlap_survivor_shape(node: Node) -> Shape:
    merge_shapes(node.shapes[0], with_rank(node.shapes[1], 1) * 2)
    return (None,)


@kernel("NonMaxSuppressionWithOverlaps", infer_shape=_overlap_survivor_shape, **_HOST)
def suppress_by_overlaps(xp: Namespace, overlaps: Array, scores: Array, *limits: Array) -> Array:
    return _suppress(lambda one, others: overlaps[others, one], scores, *limits)[0]


def _detection_count(per_class: int, total: int, classes: int, pad_per_class: bool) -> int:
    return int(min(total, per_class * classes) if pad_per_class else total)


def _detection_shapes(node: Node) -> list[Shape]:
    batch, count, classes = with_rank(node.shapes[1], 3)
    batch = with_rank(merge_shapes(node.shapes[0], (batch, count, None, 4)), 4)[0]
    sizes = [node.value(2), node.value(3), classes]
    kept = None if any(size is None for size in sizes) else _detection_count(*sizes, node.attrs["pad_per_class"])  # type: ignore[call-arg]
    return [(batch, kept, 4), (batch, kept), (batch, kept), (batch,)]


@kernel("CombinedNonMaxSuppression", infer_shape=_detection_shapes, **_HOST)
def combined_suppression(
    xp: Namespace,
    boxes: Array,
    scores: Array,
    per_class: Array,
    total: Array,
    limit: Array,
    least_score: Array,
    *,
    pad_per_class: bool,
    clip_boxes: bool,
) -> Any:
    batch, _, classes = scores.shape
    _check_threshold(limit)
    if boxes.shape[2] not in (1, classes) or min(per_class, total) < 1:
        raise ValueError("There must be one box for all classes or one for each, and the sizes must be positive")
    boxes = np.broadcast_to(boxes, (*scores.shape, 4))
    kept = _detection_count(per_class, total, classes, pad_per_class)
    table, counts = np.zeros((batch, kept, 6), np.float32), np.zeros(batch, np.int32)
    for image in range(batch):
        found = []
        for label in range(classes):
            own = boxes[image, :, label]
            chosen, best = _suppress(_overlaps_of(own), scores[image, :, label], per_class, limit, least_score)
            found += [(*own[index], score, label) for index, score in zip(chosen, best)]
        counts[image] = min(len(found), kept)
        table[image] = _padded(np.reshape(sorted(found, key=lambda row: -row[4])[:kept], (-1, 6)), kept)
    return table[..., :4].clip(0, 1) if clip_boxes else table[..., :4], table[..., 4], table[..., 5], counts


def _canvas_shape(node: Node) -> Shape:
    shape = with_rank(node.shapes[0], 4)
    merge_shapes(node.shapes[1], (None, None, 4))
    if shape[3] not in (None, 1, 3, 4):
        raise ValueError(f"The images must have 1, 3 or 4 channels, not {shape[3]}")
    return shape


@kernel("DrawBoundingBoxes DrawBoundingBoxesV2", infer_shape=_canvas_shape, **_HOST)
def draw_boxes(xp: Namespace, images: Array, boxes: Array, *colours: Array) -> Array:
    canvas, (_, height, width, depth) = images.copy(), images.shape
    palette = colours[0] if colours and colours[0].size else _PALETTE
    corners = (boxes * np.array([height - 1, width - 1] * 2, np.float32)).astype(np.int64).tolist()
    for image, own in zip(canvas, corners):
        for number, (top, left, bottom, right) in enumerate(own):
            if not (max(top, 0) <= min(bottom, height - 1) and max(left, 0) <= min(right, width - 1)):
                continue
            colour = palette[number % len(palette), :depth] if depth > 1 else 1
            image[[y for y in (top, bottom) if 0 <= y < height], max(left, 0) : right + 1] = colour
            image[max(top, 0) : bottom + 1, [x for x in (left, right) if 0 <= x < width]] = colour
    return canvas


def _below(stream: philox.Stream, limit: int) -> int:
    """Return an integer in [0, limit), without a remainder's bias."""
    least = 0 if limit & (limit - 1) == 0 else 0xFFFFFFFF % limit + 1
    return next(word for word in stream if word >= least) % limit


def _random_crop(stream: philox.Stream, height: int, width: int, attrs: dict[str, Any]) -> tuple[int, ...] | None:
    """Return one attempt's top, left, bottom and right, in TF's float32 arithmetic and order of draws."""
    narrow, wide = map(np.float32, attrs["aspect_ratio_range"])
    aspect = np.float32((stream.word() & 0x7FFFFF) / 2**23) * (wide - narrow) + narrow
    small, large = (np.float32(share) * width * height for share in attrs["area_range"])
    rows, most = round(math.sqrt(small / aspect)), round(math.sqrt(large / aspect))
    if round(most * aspect) > width:
        most = int((width + 0.5 - 1e-7) / float(aspect))
    most = min(most, height)
    rows = rows + _below(stream, most - rows + 1) if rows < most else most
    rows += bool(rows * round(rows * aspect) < small)
    rows -= bool(rows * round(rows * aspect) > large)
    columns = round(rows * aspect)
    if not (small <= rows * columns <= large and 0 < rows <= height and 0 < columns <= width):
        return None
    top, left = (_below(stream, room) if room else 0 for room in (height - rows, width - columns))
    return top, left, top + rows, left + columns


def _covers(crop: tuple[int, ...], box: list[int], share: float) -> bool:
    area = (box[2] - box[0]) * (box[3] - box[1])
    shared = math.prod(max(min(crop[i + 2], box[i + 2]) - max(crop[i], box[i]), 0) for i in (0, 1))
    return area >= 1 and bool(np.float32(shared / area) >= share)


@kernel(
    "SampleDistortedBoundingBox SampleDistortedBoundingBoxV2",
    infer_shape=lambda node: [(3,), (3,), (1, 1, 4)],
    create_state=philox.node_generator,
    **_HOST,
)
def sample_box(xp: Namespace, state: Array, size: Array, boxes: Array, *cover: Array, attrs: dict[str, Any]) -> Any:
    share, attempts = cover[0] if cover else attrs["min_object_covered"], attrs["max_attempts"]
    if size.shape != (3,) or boxes.shape[-1:] != (4,) or not ((boxes >= 0) & (boxes <= 1)).all():
        raise ValueError("An image size of 3 numbers is needed, and boxes of 4 numbers in [0, 1]")
    if (
        min(attempts, *attrs["aspect_ratio_range"], *attrs["area_range"]) <= 0
        or max(attrs["area_range"]) > 1
        or share < 0
    ):
        raise ValueError("max_attempts and the ranges must be positive, and areas at most 1")
    if not (boxes.size or attrs["use_image_if_no_bounding_boxes"]):
        raise ValueError("There are no bounding boxes: give some, or set use_image_if_no_bounding_boxes")
    height, width = size[:2].tolist()
    whole, scale = (0, 0, height, width), np.array([height, width] * 2, np.float32)
    objects = (boxes.reshape(-1, 4) * scale).astype(int).tolist() or [whole]
    stream = philox.Stream(state=state)
    crops = (_random_crop(stream, height, width, attrs) for _ in range(attempts))
    crop = np.array(next((c for c in crops if c and any(_covers(c, box, share) for box in objects)), whole))
    begin, extent = np.append(crop[:2], 0), np.append(crop[2:] - crop[:2], -1)
    return philox.skipped(state, attempts), begin, extent, (crop / scale).reshape(1, 1, 4)
