"""The nodes that make serialised Summary messages. They run on the host, after a step's executable."""

from typing import Any

import numpy as np

from tf1compat.graph.nodes import Operation
from tf1compat.graph.registry import NO_GRADIENT, kernel
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.shape_rules import scalar_shapes

_TRAITS: dict[str, Any] = {"host_only": True, "infer_shape": scalar_shapes, "pullback": NO_GRADIENT}
_RED = np.array([255, 0, 0, 255], np.uint8)


@kernel("ScalarSummary", **_TRAITS)
def scalar_summary(xp: Namespace, tags: Array, values: Array) -> bytes:
    from tf1compat.formats import messages

    if tags.shape != values.shape:
        raise ValueError(f"the tags {tags.tolist()} need values of shape {list(tags.shape)}, not {list(values.shape)}")
    summary = messages.Summary()
    for tag, value in zip(tags.flat, values.astype(np.float32).reshape(-1).tolist()):
        summary.value.add(tag=tag, simple_value=value)
    return summary.SerializeToString()


@kernel("HistogramSummary", **_TRAITS)
def histogram_summary(xp: Namespace, tag: Array, values: Array) -> bytes:
    from tf1compat.formats import messages, summary_values

    try:
        histogram = summary_values.histogram(values)
    except ValueError as error:
        raise ValueError(f"{error} for: {tag.item().decode()}") from None
    return messages.Summary(value=[{"tag": tag.item(), "histo": histogram}]).SerializeToString()


@kernel("ImageSummary", **_TRAITS)
def image_summary(xp: Namespace, tag: Array, batch: Array, *, max_images: int, bad_color: Array) -> bytes:
    from tf1compat.formats import summary_values

    bad_color = _RED if bad_color is None else np.asarray(bad_color)
    return summary_values.image_summary(tag.item(), batch, max_images, bad_color).SerializeToString()


@kernel("AudioSummaryV2", **_TRAITS)
def audio_summary(xp: Namespace, tag: Array, batch: Array, rate: Array, *, max_outputs: int) -> bytes:
    from tf1compat.formats import summary_values

    return summary_values.audio_summary(tag.item(), batch, float(rate), max_outputs).SerializeToString()


@kernel("AudioSummary", **_TRAITS)
def fixed_rate_audio_summary(xp: Namespace, tag: Array, batch: Array, *, sample_rate: float, max_outputs: int) -> bytes:
    return audio_summary(xp, tag, batch, sample_rate, max_outputs=max_outputs)


@kernel("TensorSummaryV2", **_TRAITS)
def tensor_summary(xp: Namespace, tag: Array, value: Array, metadata: Array) -> bytes:
    from tf1compat.formats import messages, tensor_proto

    summary = messages.Summary(value=[{"tag": tag.item(), "tensor": tensor_proto.tensor_to_content(np.asarray(value))}])
    summary.value[0].metadata.CopyFrom(parse(messages.SummaryMetadata, metadata.item()))
    return summary.SerializeToString()


@kernel("TensorSummary", **_TRAITS)
def untagged_tensor_summary(xp: Namespace, value: Array, *, op: Operation) -> bytes:
    from tf1compat.formats import messages, tensor_proto

    tensor = tensor_proto.tensor_to_content(np.asarray(value))
    return messages.Summary(value=[{"node_name": op.name, "tensor": tensor}]).SerializeToString()


def parse(message_class: Any, serialized: bytes) -> Any:
    from google.protobuf.message import DecodeError

    try:
        return message_class.FromString(serialized)
    except DecodeError:
        raise ValueError(f"an input is not a serialised {message_class.__name__}") from None


@kernel("MergeSummary", **_TRAITS)
def merge_summaries(xp: Namespace, *summaries: Array) -> bytes:
    from tf1compat.formats import messages

    # Messages laid end to end are their merger.
    merged = b"".join(item for summary in summaries for item in summary.flat)
    seen = set()
    for value in parse(messages.Summary, merged).value:
        if value.tag and value.tag in seen:
            raise ValueError(f"Duplicate tag {value.tag} found in summary inputs")
        seen.add(value.tag)
    return merged
