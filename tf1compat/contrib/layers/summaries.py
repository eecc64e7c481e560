"""Summaries of tensors and collections."""

import functools
import re
from typing import Any

from tf1compat import ops, summary
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, get_collection


def summarize_tensor(tensor: Any, tag: str | None = None) -> Any:
    """Add a scalar summary of a scalar, or a histogram of anything else."""
    add = summary.scalar if tensor.shape.ndims == 0 else summary.histogram
    return add(tag or f"{tensor.op.name}_summary", tensor)


def summarize_activation(op: Any) -> Any:
    """Add a histogram of an activation, and for a rectifier the shares of saturated values."""
    if op.op.type in ("Relu", "Softplus", "Relu6"):
        summarize_tensor(ops.reduce_mean(ops.cast(op < 0.00001, dtypes.float32)), f"{op.op.name}/zeros")
    if op.op.type == "Relu6":
        summarize_tensor(ops.reduce_mean(ops.cast(op > 5.999, dtypes.float32)), f"{op.op.name}/sixes")
    return summary.histogram(f"{op.op.name}/activation", op)


def summarize_tensors(tensors: Any, summarizer: Any = summarize_tensor) -> list[Any]:
    """Summarise each tensor."""
    return [summarizer(tensor) for tensor in tensors]


def summarize_collection(
    collection: Any, name_filter: str | None = None, summarizer: Any = summarize_tensor
) -> list[Any]:
    """Summarise the tensors of a collection whose names match a pattern."""
    return summarize_tensors(
        [t for t in get_collection(collection) if re.match(name_filter or "", t.op.name)], summarizer
    )


def summarize_activations(name_filter: str | None = None, summarizer: Any = summarize_activation) -> list[Any]:
    """Summarise the collection ACTIVATIONS."""
    return summarize_collection(GraphKeys.ACTIVATIONS, name_filter, summarizer)


summarize_variables = functools.partial(summarize_collection, GraphKeys.GLOBAL_VARIABLES)
summarize_weights = functools.partial(summarize_collection, GraphKeys.WEIGHTS)
summarize_biases = functools.partial(summarize_collection, GraphKeys.BIASES)
