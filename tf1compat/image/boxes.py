"""Bounding boxes, each given as [top, left, bottom, right]."""

from math import inf
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def _limits(*values: Any) -> list[Tensor]:
    return [ops.convert_to_tensor(value, preferred_dtype=dtypes.float32, name="threshold") for value in values]


def non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -inf,
    name: str | None = None,
) -> Tensor:
    """Return the indices of the best boxes that do not overlap a better one."""
    with name_scope(name, "non_max_suppression"):
        return raw.NonMaxSuppressionV3(boxes, scores, max_output_size, *_limits(iou_threshold, score_threshold))


def non_max_suppression_padded(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -inf,
    pad_to_max_output_size: bool = False,
    name: str | None = None,
) -> Any:
    """Return `non_max_suppression`'s indices, padded with zeros if asked, and their number."""
    with name_scope(name, "non_max_suppression_padded"):
        limits = _limits(iou_threshold, score_threshold)
        return raw.NonMaxSuppressionV4(boxes, scores, max_output_size, *limits, pad_to_max_output_size)


def non_max_suppression_with_scores(
    boxes: Any,
    scores: Any,
    max_output_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -inf,
    soft_nms_sigma: Any = 0.0,
    name: str | None = None,
) -> Any:
    """Return the best boxes' indices and scores, where overlaps may also lower a score."""
    with name_scope(name, "non_max_suppression_with_scores"):
        limits = _limits(iou_threshold, score_threshold, soft_nms_sigma)
        return raw.NonMaxSuppressionV5(boxes, scores, max_output_size, *limits)[:2]


def non_max_suppression_overlaps(
    overlaps: Any,
    scores: Any,
    max_output_size: Any,
    overlap_threshold: Any = 0.5,
    score_threshold: Any = -inf,
    name: str | None = None,
) -> Tensor:
    """Like `non_max_suppression`, from a matrix of overlaps."""
    with name_scope(name, "non_max_suppression_overlaps"):
        return raw.NonMaxSuppressionWithOverlaps(overlaps, scores, max_output_size, overlap_threshold, score_threshold)


def combined_non_max_suppression(
    boxes: Any,
    scores: Any,
    max_output_size_per_class: Any,
    max_total_size: Any,
    iou_threshold: Any = 0.5,
    score_threshold: Any = -inf,
    pad_per_class: bool = False,
    clip_boxes: bool = True,
    name: str | None = None,
) -> Any:
    """Suppress within each class of each image; return the best boxes, scores, classes and their number."""
    with name_scope(name, "combined_non_max_suppression"):
        limits = _limits(iou_threshold, score_threshold)
        return raw.CombinedNonMaxSuppression(
            boxes, scores, max_output_size_per_class, max_total_size, *limits, pad_per_class, clip_boxes
        )


def draw_bounding_boxes(images: Any, boxes: Any, name: str | None = None, colors: Any = None) -> Tensor:
    """Draw each image's boxes, given as fractions of its sides, in a cycle of colours."""
    if colors is None:
        return raw.DrawBoundingBoxes(images, boxes, name=name)
    return raw.DrawBoundingBoxesV2(images, boxes, colors, name=name)


def sample_distorted_bounding_box(
    image_size: Any,
    bounding_boxes: Any,
    seed: int | None = None,
    seed2: int | None = None,
    min_object_covered: Any = 0.1,
    aspect_ratio_range: Any = None,
    area_range: Any = None,
    max_attempts: int | None = None,
    use_image_if_no_bounding_boxes: bool | None = None,
    name: str | None = None,
) -> Any:
    """Return a random crop that covers enough of some box: `tf.slice`'s begin and size, and the crop as a box."""
    with name_scope(name, "sample_distorted_bounding_box"):
        return raw.SampleDistortedBoundingBoxV2(
            image_size,
            bounding_boxes,
            min_object_covered,
            seed,
            seed2,
            aspect_ratio_range,
            area_range,
            max_attempts,
            use_image_if_no_bounding_boxes,
            name=name,
        )
