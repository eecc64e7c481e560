"""Greedy matching in a bipartite graph."""

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor


def bipartite_match(
    distance_mat: object, num_valid_rows: object, top_k: int = -1, name: str = "bipartite_match"
) -> tuple[Tensor, Tensor]:
    """Pair the closest free row and column repeatedly. Return each row's column and each column's row, or -1."""
    with name_scope(name):
        distances = ops.convert_to_tensor(distance_mat, dtypes.float32)
        row_count, column_count = ops.unstack(ops.shape(distances), 2)
        valid_count = ops.reshape(ops.to_int32(num_valid_rows), [])
        valid_count = ops.where(valid_count < 0, row_count, ops.minimum(valid_count, row_count))
        match_count = ops.minimum(ops.minimum(valid_count, column_count), top_k if top_k > 0 else column_count)
        rows, columns = ops.range(row_count), ops.range(column_count)

        def add_match(count: Tensor, row_matches: Tensor, column_matches: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            is_free = ((row_matches < 0) & (rows < valid_count))[:, None] & (column_matches < 0)
            candidates = ops.where_v2(is_free, ops.minimum(distances, dtypes.float32.max), float("inf"))
            index = ops.argmin(ops.reshape(candidates, [-1]), output_type=dtypes.int32)
            row, column = index // column_count, index % column_count
            row_matches = ops.where_v2(ops.equal(rows, row), column, row_matches)
            return count + 1, row_matches, ops.where_v2(ops.equal(columns, column), row, column_matches)

        unmatched = 0, -ops.ones_like(rows), -ops.ones_like(columns)
        return tuple(ops.while_loop(lambda count, *_: count < match_count, add_match, unmatched)[1:])
