"""The summary functions of TensorFlow before 1.0, whose tag is a tensor and is used as it stands."""

from typing import Any

from tf1compat.graph.defaults import GraphKeys, get_collection
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def collected(summary: Tensor, collections: Any) -> Tensor:
    """Add a summary to `collections`, by default the one that `merge_all` reads, and return it."""
    for key in [GraphKeys.SUMMARIES] if collections is None else collections:
        summary.graph.add_to_collection(key, summary)
    return summary


def scalar_summary(tags: Any, values: Any, collections: Any = None, name: str | None = None) -> Tensor:
    """Summarise numbers, one for each tag."""
    return collected(raw.ScalarSummary(tags, values, name=name), collections)


def histogram_summary(tag: Any, values: Any, collections: Any = None, name: str | None = None) -> Tensor:
    """Summarise how a tensor's values are spread."""
    return collected(raw.HistogramSummary(tag, values, name=name), collections)


def image_summary(
    tag: Any, tensor: Any, max_images: int = 3, collections: Any = None, name: str | None = None
) -> Tensor:
    """Summarise the first images of a batch."""
    return collected(raw.ImageSummary(tag, tensor, max_images=max_images, name=name), collections)


def audio_summary(
    tag: Any, tensor: Any, sample_rate: Any, max_outputs: int = 3, collections: Any = None, name: str | None = None
) -> Tensor:
    """Summarise the first sound clips of a batch."""
    return collected(raw.AudioSummaryV2(tag, tensor, sample_rate, max_outputs=max_outputs, name=name), collections)


def merge_summary(inputs: Any, collections: Any = None, name: str | None = None) -> Tensor:
    """Join summaries into one."""
    return collected(raw.MergeSummary(inputs, name=name), collections or [])


def merge_all_summaries(key: str = GraphKeys.SUMMARIES) -> Tensor | None:
    """Join the summaries in a collection; return None if it has none."""
    summaries = get_collection(key)
    return merge_summary(summaries) if summaries else None
