"""The nodes that turn tensors into serialised Summary messages."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, get_collection, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.serialization.early_summaries import collected


def clean_tag(name: str) -> str:
    """Return a summary's name with underscores for the characters that a node's name can't have."""
    return re.sub(r"[^-/\w.]", "_", name).lstrip("/")


@contextlib.contextmanager
def summary_scope(
    name: str | None, family: str | None = None, default_name: str | None = None, values: Any = None
) -> Iterator[tuple[str, str]]:
    """Open a summary's name scope; yield its tag and the scope."""
    name, family = name and clean_tag(name), family and clean_tag(family)
    with name_scope(name if family is None else f"{family}/{name}", default_name, values) as scope:
        # The family comes first again, since TensorBoard groups by the start of a tag.
        yield ("" if family is None else family + "/") + scope.rstrip("/"), scope


def scalar(name: str, tensor: Any, collections: Any = None, family: str | None = None) -> Tensor:
    """Summarise one number."""
    with summary_scope(name, family, values=[tensor]) as (tag, scope):
        return collected(raw.ScalarSummary(tag, tensor, name=scope), collections)


def histogram(name: str, values: Any, collections: Any = None, family: str | None = None) -> Tensor:
    """Summarise how a tensor's values are spread."""
    with summary_scope(name, family, "HistogramSummary", [values]) as (tag, scope):
        return collected(raw.HistogramSummary(tag, values, name=scope), collections)


def image(name: str, tensor: Any, max_outputs: int = 3, collections: Any = None, family: str | None = None) -> Tensor:
    """Summarise the first images of a batch."""
    with summary_scope(name, family, values=[tensor]) as (tag, scope):
        return collected(raw.ImageSummary(tag, tensor, max_images=max_outputs, name=scope), collections)


def audio(
    name: str,
    tensor: Any,
    sample_rate: Any,
    max_outputs: int = 3,
    collections: Any = None,
    family: str | None = None,
) -> Tensor:
    """Summarise the first sound clips of a batch."""
    with summary_scope(name, family, values=[tensor]) as (tag, scope):
        rate = ops.convert_to_tensor(sample_rate, dtypes.float32, "sample_rate")
        return collected(raw.AudioSummaryV2(tag, tensor, rate, max_outputs=max_outputs, name=scope), collections)


def tensor_summary(
    name: str,
    tensor: Any,
    summary_description: str | None = None,
    collections: Any = None,
    summary_metadata: Any = None,
    family: str | None = None,
    display_name: str | None = None,
) -> Tensor:
    """Summarise a whole tensor, for a TensorBoard plugin to show."""
    from tf1compat.formats import messages

    metadata = messages.SummaryMetadata(summary_description=summary_description, display_name=display_name)
    given = b"" if summary_metadata is None else summary_metadata.SerializeToString()
    metadata = messages.SummaryMetadata.FromString(given + metadata.SerializeToString())
    with summary_scope(name, family, values=[tensor]) as (tag, scope):
        return collected(raw.TensorSummaryV2(tag, tensor, metadata.SerializeToString(), name=scope), collections)


def text(name: str, tensor: Any, collections: Any = None) -> Tensor:
    """Summarise strings, which TensorBoard shows as Markdown."""
    from tf1compat.formats import messages

    if tensor.dtype.base_dtype != dtypes.string:
        raise ValueError(f"a text summary needs strings, and '{tensor.name}' is {tensor.dtype.name}")
    metadata = messages.SummaryMetadata(plugin_data={"plugin_name": "text"})
    return tensor_summary(name, tensor, collections=collections, summary_metadata=metadata)


def merge(inputs: Any, collections: Any = None, name: str | None = None) -> Tensor:
    """Join summaries into one."""
    name = name and clean_tag(name)
    with name_scope(name, "Merge", inputs):
        return collected(raw.MergeSummary(inputs, name=name), collections or [])


def merge_all(key: str = GraphKeys.SUMMARIES, scope: str | None = None, name: str | None = None) -> Tensor | None:
    """Join the summaries in a collection; return None if it has none."""
    summaries = get_collection(key, scope)
    return merge(summaries, name=name) if summaries else None


def get_summary_description(node_def: Any) -> Any:
    """Return the SummaryDescription of a TensorSummary NodeDef."""
    from tf1compat.formats import messages

    if node_def.op != "TensorSummary":
        raise ValueError(f"only a TensorSummary node has a description, and this is a {node_def.op}")
    fields = json.loads(node_def.attr["description"].s)
    return messages.SummaryDescription(type_hint=fields.get("typeHint", fields.get("type_hint")))
