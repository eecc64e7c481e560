"""Functions from before 1.0 whose successors take other arguments."""

from typing import Any

from tf1compat import ops
from tf1compat.graph.nodes import Tensor


def select(condition: Any, t: Any, e: Any, name: str | None = None) -> Tensor:
    """Take from `t` where the condition holds and from `e` elsewhere; now `tf.where`."""
    return ops.where(condition, t, e, name)


def batch_matmul(
    x: Any, y: Any, adj_x: bool | None = None, adj_y: bool | None = None, name: str | None = None
) -> Tensor:
    """Multiply batches of matrices; now `tf.matmul`."""
    return ops.matmul(x, y, adjoint_a=bool(adj_x), adjoint_b=bool(adj_y), name=name or "BatchMatMul")


def batch_svd(tensor: Any, compute_uv: bool = True, full_matrices: bool = False, name: str | None = None) -> Any:
    """Return the singular value decompositions of a batch; now `tf.svd`."""
    return ops.svd(tensor, full_matrices, compute_uv, name)


def split_v(
    value: Any, size_splits: Any, split_dim: Any = 0, num: int | None = None, name: str = "split_v"
) -> list[Tensor]:
    """Split into pieces of the given sizes; now `tf.split`."""
    return ops.split(value, size_splits, split_dim, num, name)
