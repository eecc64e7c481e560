"""The Wishart distribution of positive definite matrices."""

import math
from collections.abc import Callable

from tf1compat import linalg, ops
from tf1compat.distributions.family import Family, last_size, salted
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape


def _sum_log_diagonal(matrix: Tensor) -> Tensor:
    return ops.reduce_sum(ops.log(ops.matrix_diag_part(matrix)), -1)


class WishartCholesky(Family):
    """The scatter matrix of `df` normal vectors whose covariance has the Cholesky factor `scale`.

    With `cholesky_input_output_matrices`, arguments and results are Cholesky factors too.
    """

    _EVENT_RANK = 2

    def __init__(
        self,
        df: object,
        scale: object,
        cholesky_input_output_matrices: bool = False,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "WishartCholesky",
    ) -> None:
        with self._building(locals()):
            self._hold(factor=ops.matrix_band_part(scale, -1, 0))
            self.dimension = ops.cast(last_size(self.factor), self.factor.dtype)
            degrees = ops.convert_to_tensor(df, self.factor.dtype)
            self._hold(df=self._checked(degrees, lambda degrees: degrees >= self.dimension))
        self.cholesky_input_output_matrices = cholesky_input_output_matrices
        self.scale_operator = linalg.LinearOperatorLowerTriangular(self.factor)

    def _batch_parts(self) -> list[tuple[Tensor, int]]:
        return [(self.factor, 2), (self.df, 0)]

    def _event_shape(self) -> TensorShape:
        return self.factor.shape[-2:]

    def _event_shape_tensor(self) -> Tensor:
        return ops.shape(self.factor)[-2:]

    def _expand_factor(self, factor: Tensor) -> Tensor:
        return factor if self.cholesky_input_output_matrices else ops.matmul(factor, factor, adjoint_b=True)

    def scale(self) -> Tensor:
        """Return the scale matrix."""
        return self._expand_factor(self.factor)

    def _compute_gamma_arguments(self) -> Tensor:
        """Return the arguments of the factors of the multivariate gamma function at df / 2."""
        return (self._spread(self.df)[..., None] + 1 - self.dimension + ops.range(self.dimension)) / 2

    def _sum_over_dimension(self, function: Callable[[Tensor], Tensor]) -> Tensor:
        return ops.reduce_sum(function(self._compute_gamma_arguments()), -1)

    def log_normalization(self, name: str = "log_normalization") -> Tensor:
        """Return the logarithm of the density's normalizing constant."""
        with self._name_scope(name):
            size = self.dimension
            log_gamma = self._sum_over_dimension(ops.lgamma) + size * (size - 1) * math.log(math.pi) / 4
            return self.df * (_sum_log_diagonal(self.factor) + size * math.log(2) / 2) + log_gamma

    def mean_log_det(self, name: str = "mean_log_det") -> Tensor:
        """Return the expected logarithm of a sample's determinant."""
        with self._name_scope(name):
            return (
                self._sum_over_dimension(ops.digamma)
                + self.dimension * math.log(2)
                + 2 * _sum_log_diagonal(self.factor)
            )

    def _sample_n(self, n: object, seed: int | None = None) -> Tensor:
        # Bartlett's decomposition, in which row i has a chi-squared diagonal with df - i degrees of freedom.
        normal = ops.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed)
        shapes = self._compute_gamma_arguments()[..., ::-1]
        squares = ops.random_gamma([n], shapes, 0.5, self.dtype, salted(seed, "wishart"))
        lower = ops.matrix_set_diag(ops.matrix_band_part(normal, -1, 0), ops.sqrt(squares))
        return self._expand_factor(ops.matmul(self.factor, lower))

    def _log_prob(self, x: Tensor) -> Tensor:
        root = x if self.cholesky_input_output_matrices else ops.cholesky(x)
        trace = ops.reduce_sum(ops.square(self.scale_operator.solve(root)), [-2, -1])
        return (self.df - self.dimension - 1) * _sum_log_diagonal(root) - trace / 2 - self.log_normalization()

    def _entropy(self) -> Tensor:
        excess = self.df - self.dimension - 1
        return self.log_normalization() - excess * self.mean_log_det() / 2 + self.df * self.dimension / 2

    def _mean(self) -> Tensor:
        return self._expand_factor(ops.sqrt(self.df)[..., None, None] * self.factor)

    def _mode(self) -> Tensor:
        return self._expand_factor(ops.sqrt(self.df - self.dimension - 1)[..., None, None] * self.factor)


class WishartFull(WishartCholesky):
    """A Wishart distribution whose `scale` is the covariance itself."""

    def __init__(
        self,
        df: object,
        scale: object,
        cholesky_input_output_matrices: bool = False,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "WishartFull",
    ) -> None:
        super().__init__(df, ops.cholesky(scale), cholesky_input_output_matrices, validate_args, allow_nan_stats, name)
        self._parameters["scale"] = scale
