"""Grouping, parting and interleaving elements by their values."""

from typing import Any

from tf1compat.graph import dtypes
from tf1compat.graph.dispatch import dispatch_composites
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def unique(x: Any, out_idx: Any = dtypes.int32, name: str | None = None) -> Any:
    """Return a vector's distinct values in order of appearance, and each element's place among them."""
    return raw.Unique(x, out_idx=out_idx, name=name)


def unique_with_counts(x: Any, out_idx: Any = dtypes.int32, name: str | None = None) -> Any:
    """Return what `unique` does, and how often each value occurs."""
    return raw.UniqueWithCounts(x, out_idx=out_idx, name=name)


def setdiff1d(x: Any, y: Any, index_dtype: Any = dtypes.int32, name: str | None = None) -> Any:
    """Return the elements of `x` that are not in `y`, and their positions."""
    return raw.ListDiff(x, y, out_idx=index_dtype, name=name)


@dispatch_composites
def dynamic_partition(data: Any, partitions: Any, num_partitions: int, name: str | None = None) -> list[Tensor]:
    """Send each slice of `data` to the part that `partitions` names."""
    return raw.DynamicPartition(data, partitions, num_partitions=num_partitions, name=name)


def dynamic_stitch(indices: Any, data: Any, name: str | None = None) -> Tensor:
    """Interleave the slices of several tensors into the rows that `indices` name."""
    if len(indices) != len(data):
        raise ValueError(f"dynamic_stitch got {len(indices)} tensors of indices but {len(data)} of data.")
    return raw.DynamicStitch(indices, data, name=name)
