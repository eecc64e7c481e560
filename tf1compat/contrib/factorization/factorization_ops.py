"""Weighted alternating least squares: factors a sparse matrix as `rows @ columns.T`."""

from typing import Any, NamedTuple

from tf1compat import ops
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops import SparseTensor


class _Axis(NamedTuple):
    """The variables of the rows, or of the columns."""

    size: int
    factors: Any
    weights: Any
    gramian: Any


def _create_axis(name: str, size: int, rank: int, initial_factors: Any, weights: Any) -> _Axis:
    initial = initial_factors() if callable(initial_factors) else initial_factors
    initial = ops.random_normal([size, rank]) if isinstance(initial, str) else initial
    if weights is not None:
        weights = ops.Variable(
            ops.reshape(ops.to_float(weights), [-1]) * ops.ones([size]), name=f"{name}_weights_shard_0"
        )
    factors = ops.Variable(ops.reshape(ops.to_float(initial), [size, rank]), name=f"{name}_factors_shard_0")
    return _Axis(size, factors, weights, ops.Variable(ops.zeros([rank, rank]), name=f"{name}_gramian"))


class WALSModel:
    """Minimizes the squared error, with the weight `unobserved_weight + row_weight * col_weight` for observed entries.

    Updates read the other axis's factors directly, so there are no caches for the worker ops to fill.
    """

    def __init__(
        self,
        input_rows: int,
        input_cols: int,
        n_components: int,
        unobserved_weight: float = 0.1,
        regularization: float | None = None,
        row_init: Any = "random",
        col_init: Any = "random",
        num_row_shards: int = 1,
        num_col_shards: int = 1,
        row_weights: Any = 1,
        col_weights: Any = 1,
        use_factors_weights_cache: bool = True,
        use_gramian_cache: bool = True,
        use_scoped_vars: bool = False,
    ) -> None:
        if num_row_shards != 1 or num_col_shards != 1 or use_scoped_vars:
            raise NotImplementedError("tf1compat's WALSModel has no num_row_shards, num_col_shards or use_scoped_vars.")
        if (row_weights is None) != (col_weights is None):
            raise ValueError("Give both row_weights and col_weights, or neither.")
        self._rank, self._unobserved_weight, self._regularization = n_components, unobserved_weight, regularization or 0
        rows = self._rows = _create_axis("row", input_rows, n_components, row_init, row_weights)
        columns = self._columns = _create_axis("col", input_cols, n_components, col_init, col_weights)
        self.row_factors, self.col_factors = [rows.factors], [columns.factors]
        self.row_weights, self.col_weights = (
            None if row_weights is None else [axis.weights] for axis in (rows, columns)
        )
        self.initialize_op = ops.variables_initializer([each for each in rows[1:] + columns[1:] if each is not None])
        self.row_update_prep_gramian_op, self.col_update_prep_gramian_op = (
            axis.gramian.assign(ops.matmul(axis.factors, axis.factors, transpose_a=True)) for axis in (columns, rows)
        )
        self.worker_init = self.initialize_row_update_op = self.initialize_col_update_op = ops.no_op()

    def _solve(
        self, own: _Axis, other: _Axis, entries: SparseTensor, own_axis: int, own_weights: object = None
    ) -> tuple[Tensor, Operation, Tensor, Tensor, Tensor]:
        """Solve for the factors of `own` that have entries, in order of first occurrence."""
        indices, segments = ops.unique(entries.indices[:, own_axis])
        count, other_indices, values = ops.size(indices), entries.indices[:, 1 - own_axis], entries.values
        vectors, base_weight = ops.gather(other.factors, other_indices), self._unobserved_weight
        weights = ops.zeros_like(values)
        if own.weights is not None:
            own_weights = ops.gather(own.weights, indices) if own_weights is None else ops.to_float(own_weights)
            weights = ops.gather(own_weights * ops.ones([count]), segments) * ops.gather(other.weights, other_indices)
        outer_products = weights[:, None, None] * vectors[:, :, None] * vectors[:, None, :]
        matrices = base_weight * other.gramian + self._regularization * ops.eye(self._rank)
        matrices += ops.unsorted_segment_sum(outer_products, segments, count)
        targets = ops.unsorted_segment_sum(((base_weight + weights) * values)[:, None] * vectors, segments, count)
        factors = ops.matrix_solve(matrices, targets[..., None])[..., 0]

        # The totals are estimates for the whole matrix, from the rows in this batch.
        estimates, scale = ops.reduce_sum(ops.gather(factors, segments) * vectors, 1), own.size / ops.to_float(count)
        gramian = ops.matmul(factors, factors, transpose_a=True)
        observed_loss = (base_weight + weights) * ops.square(values - estimates) - base_weight * ops.square(estimates)
        return (
            factors,
            ops.scatter_update(own.factors, indices, factors).op,
            scale * (ops.reduce_sum(observed_loss) + base_weight * ops.reduce_sum(gramian * other.gramian)),
            self._regularization * (scale * ops.trace(gramian) + ops.trace(other.gramian)),
            base_weight * own.size * other.size + scale * ops.reduce_sum(weights),
        )

    def update_row_factors(self, sp_input: SparseTensor, transpose_input: bool = False) -> tuple[Any, ...]:
        """Return the new factors of the rows in `sp_input`, the op that stores them, the loss, the regularization
        term and the sum of all weights.
        """
        return self._solve(self._rows, self._columns, sp_input, int(transpose_input))

    def update_col_factors(self, sp_input: SparseTensor, transpose_input: bool = False) -> tuple[Any, ...]:
        """Do `update_row_factors` for the columns."""
        return self._solve(self._columns, self._rows, sp_input, int(not transpose_input))

    def project_row_factors(
        self, sp_input: SparseTensor, transpose_input: bool = False, projection_weights: object = None
    ) -> Tensor:
        """Return the factors of new rows, whose weights are `projection_weights` or 1."""
        weights = 1 if projection_weights is None else projection_weights
        return self._solve(self._rows, self._columns, sp_input, int(transpose_input), weights)[0]

    def project_col_factors(
        self, sp_input: SparseTensor, transpose_input: bool = False, projection_weights: object = None
    ) -> Tensor:
        """Do `project_row_factors` for new columns."""
        weights = 1 if projection_weights is None else projection_weights
        return self._solve(self._columns, self._rows, sp_input, int(not transpose_input), weights)[0]
