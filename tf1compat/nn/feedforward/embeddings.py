"""Look-ups in embedding tables, whole or partitioned, by dense or sparse ids."""

from collections.abc import Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.core.constants import convert_n_to_tensor_or_indexed_slices
from tf1compat.ops.raw_ops import raw

_COMBINERS = {"sum": "SparseSegmentSum", "mean": "SparseSegmentMean", "sqrtn": "SparseSegmentSqrtN"}


def _is_resource(value: Any) -> bool:
    return hasattr(value, "sparse_read") and not value.dtype._is_ref_dtype


def _shards(params: Any) -> list[Any]:
    if params is None or (isinstance(params, list | tuple) and not params):
        raise ValueError("An embedding needs at least one table.")
    if isinstance(params, list) or hasattr(params, "_variable_list"):
        return list(params)
    return [params]


def _clipped(rows: Tensor, ids: Tensor, max_norm: Any) -> Tensor:
    if max_norm is None:
        return rows
    first, last = (ops.rank(t) if t.static_shape is None else len(t.static_shape) for t in (ids, rows))
    if isinstance(first, int) and isinstance(last, int):
        return ops.clip_by_norm(rows, max_norm, list(range(first, last)))
    return ops.clip_by_norm(rows, max_norm, ops.range(first, last))


def _row_count(shards: Sequence[Any], dtype: Any) -> Tensor:
    counts = [shard.shape[0].value for shard in shards]
    if None not in counts:
        return ops.constant(sum(counts), dtype)
    counts = [ops.shape(shard)[0] if count is None else count for shard, count in zip(shards, counts)]
    return ops.reduce_sum(ops.cast(ops.stack(counts), dtype))


def _locate(ids: Tensor, shards: Sequence[Any], strategy: str) -> tuple[Tensor, Tensor]:
    """Return each id's shard, and its row there."""
    if strategy == "mod":
        return ids % len(shards), ids // len(shards)
    if strategy != "div":
        raise ValueError(f"partition_strategy must be 'mod' or 'div', not {strategy!r}")
    total = _row_count(shards, ids.dtype)
    # The first `longer` shards have one row more than the others.
    rows, longer = total // len(shards), total % len(shards)
    shard = ops.maximum(ids // (rows + 1), (ids - longer) // rows)
    return shard, ops.where(shard < longer, ids % (rows + 1), (ids - longer) % rows)


def _lookup_in_shards(shards: Sequence[Any], ids: Tensor, strategy: str, scope: str) -> Tensor:
    flat = ops.reshape(ids, [-1])
    order = ops.range(ops.size(flat))
    shard, row = _locate(flat, shards, strategy)
    shard = ops.cast(shard, "int32")
    rows, places = (
        ops.dynamic_partition(row, shard, len(shards)),
        ops.dynamic_partition(order, shard, len(shards)),
    )
    found = raw.ParallelDynamicStitch(places, list(map(ops.gather, shards, rows)), name=scope)
    element = TensorShape(None)
    for table in shards:
        element = element.merge_with(table.shape[1:])
    sizes = element if element.is_fully_defined() else ops.shape(shards[0])[1:]
    found = ops.reshape(found, ops.concat([ops.shape(ids), sizes], 0))
    found.set_shape(ids.shape.concatenate(element))
    return found


def embedding_lookup(
    params: Any,
    ids: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    validate_indices: bool = True,
    max_norm: Any = None,
) -> Tensor:
    """Return the rows of a table, or of a list of its shards. Ids are always checked."""
    shards = _shards(params)
    with name_scope(name, "embedding_lookup", [*shards, ids]) as scope:
        if not any(map(_is_resource, shards)):
            shards = convert_n_to_tensor_or_indexed_slices(shards, name="params")
        ids = ops.convert_to_tensor(ids, name="ids")
        if len(shards) == 1:
            return ops.identity(_clipped(ops.gather(shards[0], ids, name=scope), ids, max_norm))
        return _clipped(_lookup_in_shards(shards, ids, partition_strategy, scope), ids, max_norm)


def _weighted_rows(rows: Tensor, weights: Tensor, segments: Tensor, combiner: str, scope: str) -> Tensor:
    ones = ops.fill(ops.expand_dims(ops.rank(rows) - 1, 0), 1)
    column = ops.reshape(weights, ops.concat([ops.shape(weights), ones], 0))
    if rows.static_shape is not None:
        column.set_shape(weights.shape.concatenate([1] * (len(rows.static_shape) - 1)))
    total = ops.segment_sum(rows * column, segments, name=scope if combiner == "sum" else None)
    if combiner == "sum":
        return total
    norm = (
        ops.segment_sum(column, segments)
        if combiner == "mean"
        else ops.sqrt(ops.segment_sum(ops.pow(column, 2), segments))
    )
    return ops.div(total, norm, name=scope)


def embedding_lookup_sparse(
    params: Any,
    sp_ids: Any,
    sp_weights: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    combiner: str | None = None,
    max_norm: Any = None,
) -> Tensor:
    """Combine the embeddings of each row's ids by "sum", "mean" (the default) or "sqrtn"."""
    combiner = "mean" if combiner is None else combiner
    if combiner not in _COMBINERS:
        raise ValueError(f"combiner must be 'mean', 'sqrtn' or 'sum', not {combiner!r}")
    shards = _shards(params)
    if not isinstance(sp_ids, ops.SparseTensor) or not isinstance(sp_weights, ops.SparseTensor | None):
        raise TypeError("sp_ids must be a SparseTensor, and sp_weights one too or None")
    if sp_weights is not None:
        for part in ("values", "indices", "dense_shape"):
            getattr(sp_ids, part).shape.assert_is_compatible_with(getattr(sp_weights, part).shape)
    with name_scope(name, "embedding_lookup_sparse", [*shards, sp_ids]) as scope:
        segments = ops.cast(sp_ids.indices[:, 0], "int32")
        ids, places = ops.unique(sp_ids.values)
        rows = embedding_lookup(shards, ids, partition_strategy, max_norm=max_norm)
        if rows.dtype.size < 4 and rows.dtype.is_floating:
            rows = ops.cast(rows, "float32")
        if sp_weights is None:
            return getattr(raw, _COMBINERS[combiner])(rows, places, segments, name=scope)
        weights = ops.cast(sp_weights.values, rows.dtype)
        return _weighted_rows(ops.gather(rows, places), weights, segments, combiner, scope)


def _without_invalid(ids: Any, weights: Any, combiner: str | None) -> tuple[Any, Any]:
    """Drop negative ids, and where weights are divided by, the entries whose weight is not positive."""
    valid = ops.greater_equal(ids.values, 0)
    if weights is None:
        return ops.sparse_retain(ids, valid), None
    valid = ops.logical_and(valid, ops.ones_like(weights.values, dtype="bool"))
    ids, weights = ops.sparse_retain(ids, valid), ops.sparse_retain(weights, valid)
    if combiner == "sum":
        return ids, weights
    valid = ops.greater(weights.values, 0)
    return ops.sparse_retain(ids, valid), ops.sparse_retain(weights, valid)


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: str = "mean",
    default_id: Any = None,
    name: str | None = None,
    partition_strategy: str = "div",
    max_norm: Any = None,
) -> Tensor:
    """Combine embeddings along the last axis, skipping negative ids and filling in empty rows."""
    dtype = None if sparse_weights is None else sparse_weights.dtype
    shards = [t if _is_resource(t) else ops.convert_to_tensor(t, dtype) for t in _shards(embedding_weights)]
    with name_scope(name, "embedding_lookup", [*shards, sparse_ids, sparse_weights]) as scope:
        shape = sparse_ids.dense_shape
        known_rank = shape.shape[0].value
        rank = ops.size(shape) if known_rank is None else known_rank
        ids = ops.sparse_reshape(
            sparse_ids, [ops.reduce_prod(ops.slice(shape, [0], [rank - 1])), ops.gather(shape, rank - 1)]
        )
        weights = (
            None if sparse_weights is None else ops.SparseTensor(ids.indices, sparse_weights.values, ids.dense_shape)
        )
        ids, weights = _without_invalid(ids, weights, combiner)
        ids, empty = ops.sparse_fill_empty_rows(ids, default_id or 0)
        if weights is not None:
            weights = ops.sparse_fill_empty_rows(weights, 1.0)[0]
        inner_name = None if default_id is None else scope
        found = embedding_lookup_sparse(shards, ids, weights, partition_strategy, inner_name, combiner, max_norm)
        if default_id is None:
            empty = ops.tile(ops.reshape(empty, [-1, 1]), ops.stack([1, ops.shape(found)[1]]))
            found = ops.where(empty, ops.zeros_like(found), found, name=scope)
        leading = ops.slice(ops.cast(shape, "int32"), [0], [rank - 1])
        result = ops.reshape(found, ops.concat([leading, ops.slice(ops.shape(found), [1], [-1])], 0))
        if known_rank is not None:
            result.set_shape(TensorShape([None] * (known_rank - 1)).concatenate(found.shape[1:]))
        return result
