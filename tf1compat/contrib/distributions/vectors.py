"""Distributions of vectors: multivariate normals, and one-hot classes with their smooth relaxations."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.distributions.base import divergence
from tf1compat.distributions.discrete import Categorical
from tf1compat.distributions.family import Family, last_size
from tf1compat.distributions.positive import shares_covariance
from tf1compat.distributions.real_line import HALF_LOG_TAU
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor


class _Diagonal:
    """A scale matrix of which only the diagonal is kept."""

    own_axes = 1

    def __init__(self, entries: Tensor) -> None:
        self.entries = entries

    def diag_part(self) -> Tensor:
        return self.entries

    def to_dense(self) -> Tensor:
        return ops.matrix_diag(self.entries)

    def matvec(self, x: Tensor) -> Tensor:
        return self.entries * x

    def solvevec(self, x: Tensor) -> Tensor:
        return x / self.entries

    def log_abs_determinant(self) -> Tensor:
        return ops.reduce_sum(ops.log(ops.abs(self.diag_part())), -1)


class _Triangular(_Diagonal):
    """A lower triangular scale matrix."""

    own_axes = 2

    def __init__(self, entries: Tensor) -> None:
        super().__init__(ops.matrix_band_part(entries, -1, 0))

    def diag_part(self) -> Tensor:
        return ops.matrix_diag_part(self.entries)

    def to_dense(self) -> Tensor:
        return self.entries

    def matvec(self, x: Tensor) -> Tensor:
        return ops.reduce_sum(self.entries * x[..., None, :], -1)

    def solvevec(self, x: Tensor) -> Tensor:
        # One inverse for each matrix serves any number of vectors, and broadcasts.
        identity = ops.matrix_diag(ops.ones_like(self.diag_part()))
        return ops.reduce_sum(ops.matrix_triangular_solve(self.entries, identity) * x[..., None, :], -1)


class _MultivariateNormal(Family):
    """The distribution of loc + scale @ z, for a vector z of standard normal numbers."""

    _EVENT_RANK = 1
    _PER_EVENT = ("diagonal",)

    def _hold_scale(self, loc: Any, scale: _Diagonal) -> None:
        self.scale = scale
        self._hold(diagonal=self._checked(scale.diag_part(), lambda x: ops.not_equal(x, 0)))
        self._hold(
            loc=ops.zeros_like(self.diagonal) if loc is None else ops.convert_to_tensor(loc, self.diagonal.dtype)
        )

    def _batch_parts(self) -> list[tuple[Tensor, int]]:
        return [(self.loc, 1), (self.diagonal, 1)]

    def _log_volume(self) -> Tensor:
        return ops.reduce_sum(ops.log(ops.abs(self.diagonal)) + HALF_LOG_TAU, -1)

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return self.loc + self.scale.matvec(ops.random_normal(self._draws_shape(n), dtype=self.dtype, seed=seed))

    def _log_prob(self, x: Tensor) -> Tensor:
        return -0.5 * ops.reduce_sum(ops.square(self.scale.solvevec(x - self.loc)), -1) - self._log_volume()

    def _entropy(self) -> Tensor:
        return self._spread(self._log_volume() + 0.5 * ops.cast(last_size(self.diagonal), self.dtype))

    def _mean(self) -> Tensor:
        return self.loc * ops.ones_like(self.diagonal)

    _mode = _mean

    def _covariance(self) -> Tensor:
        return ops.matmul(self.scale.to_dense(), self.scale.to_dense(), transpose_b=True)

    def _variance(self) -> Tensor:
        squares = ops.square(self.scale.entries)
        return squares if self.scale.own_axes == 1 else ops.reduce_sum(squares, -1)


@divergence(_MultivariateNormal)
def _normal_divergence(a: _MultivariateNormal, b: _MultivariateNormal) -> Tensor:
    if a.scale.own_axes == b.scale.own_axes == 1:
        spread = ops.square(a.diagonal / b.diagonal)
    else:
        theirs = _Triangular(b.scale.to_dense()[..., None, :, :])
        spread = ops.reduce_sum(ops.square(theirs.solvevec(ops.matrix_transpose(a.scale.to_dense()))), -1)
    distance = ops.square(b.scale.solvevec(a.loc - b.loc))
    return (
        b.scale.log_abs_determinant() - a.scale.log_abs_determinant() + 0.5 * ops.reduce_sum(spread + distance - 1, -1)
    )


def _unit_scale(loc: Any) -> _Diagonal:
    if loc is None:
        raise ValueError("The size of an event is unknown: give `loc`, or a scale that shows it.")
    loc = ops.convert_to_tensor(loc)
    return _Diagonal(ops.ones([last_size(loc)], loc.dtype.base_dtype))


class MultivariateNormalDiag(_MultivariateNormal):
    """Independent normal elements, of deviations scale_diag + scale_identity_multiplier; by default one."""

    def __init__(
        self,
        loc: Any = None,
        scale_diag: Any = None,
        scale_identity_multiplier: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiag",
    ) -> None:
        with self._building(locals()):
            entries = _unit_scale(loc).entries if scale_diag is None else ops.convert_to_tensor(scale_diag)
            if scale_identity_multiplier is not None:
                common = ops.convert_to_tensor(scale_identity_multiplier, entries.dtype)[..., None]
                entries = entries * common if scale_diag is None else entries + common
            self._hold_scale(loc, _Diagonal(entries))


class MultivariateNormalDiagWithSoftplusScale(MultivariateNormalDiag):
    """Independent normal elements, whose deviations are the softplus of `scale_diag`."""

    def __init__(
        self,
        loc: Any,
        scale_diag: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalDiagWithSoftplusScale",
    ) -> None:
        with self._building(locals()):
            self._hold_scale(loc, _Diagonal(nn.softplus(scale_diag)))


class MultivariateNormalTriL(_MultivariateNormal):
    """A normal vector, given by the Cholesky factor of its covariance."""

    def __init__(
        self,
        loc: Any = None,
        scale_tril: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalTriL",
    ) -> None:
        with self._building(locals()):
            self._hold_scale(loc, _unit_scale(loc) if scale_tril is None else _Triangular(scale_tril))


class MultivariateNormalFullCovariance(MultivariateNormalTriL):
    """A normal vector, given by its covariance."""

    def __init__(
        self,
        loc: Any = None,
        covariance_matrix: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MultivariateNormalFullCovariance",
    ) -> None:
        with self._building(locals()):
            self._hold_scale(
                loc, _unit_scale(loc) if covariance_matrix is None else _Triangular(ops.cholesky(covariance_matrix))
            )


class OneHotCategorical(Categorical):
    """A class, as a vector with a single one."""

    _EVENT_RANK = 1

    def __init__(
        self,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = dtypes.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "OneHotCategorical",
    ) -> None:
        super().__init__(logits, probs, dtype, validate_args, allow_nan_stats, name)

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return ops.one_hot(self._classes(n, seed), self.event_size, dtype=self.dtype)

    def _log_prob(self, x: Tensor) -> Tensor:
        x = self._checked(
            ops.cast(x, self.logits.dtype.base_dtype), lambda x: ops.abs(ops.reduce_sum(x, -1) - 1) < 1e-5
        )
        return ops.reduce_sum(x * nn.log_softmax(self.logits), -1)

    def _cdf(self, k: Tensor) -> Tensor:
        raise NotImplementedError

    def _mode(self) -> Tensor:
        return ops.one_hot(ops.argmax(self.logits, -1), self.event_size, dtype=self.dtype)

    def _covariance(self) -> Tensor:
        return shares_covariance(self.probs, ops.ones([], self.probs.dtype.base_dtype))

    def _variance(self) -> Tensor:
        return self.probs * (1 - self.probs)


class _GumbelSoftmax(Family):
    _EVENT_RANK = 1
    _POSITIVE = ("temperature",)
    _PER_EVENT = ("logits", "probs")

    def _define_relaxed(self, arguments: dict[str, Any]) -> None:
        with self._building(arguments, arguments["dtype"]):
            self._hold_odds(arguments["logits"], arguments["probs"])
            self._hold(temperature=ops.cast(arguments["temperature"], self.logits.dtype.base_dtype))
            self.event_size = ops.convert_to_tensor(last_size(self.logits))

    def _noisy_logits(self, n: Any, seed: int | None) -> Tensor:
        return (self.logits - ops.log(-ops.log(self._open_uniform(n, seed)))) / self.temperature[..., None]

    def _log_density_of_logs(self, x: Tensor) -> Tensor:
        classes = ops.cast(self.event_size, self.dtype)
        scores = nn.log_softmax(self.logits - x * self.temperature[..., None])
        return ops.lgamma(classes) + (classes - 1) * ops.log(self.temperature) + ops.reduce_sum(scores, -1)


class ExpRelaxedOneHotCategorical(_GumbelSoftmax):
    """The logarithm of a `RelaxedOneHotCategorical`, which does not underflow."""

    def __init__(
        self,
        temperature: Any,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "ExpRelaxedOneHotCategorical",
    ) -> None:
        self._define_relaxed(locals())

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return nn.log_softmax(self._noisy_logits(n, seed))

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._log_density_of_logs(x)


class RelaxedOneHotCategorical(_GumbelSoftmax):
    """The Gumbel-softmax distribution: vectors that near one-hot ones as the temperature falls."""

    def __init__(
        self,
        temperature: Any,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "RelaxedOneHotCategorical",
    ) -> None:
        self._define_relaxed(locals())

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return nn.softmax(self._noisy_logits(n, seed))

    def _log_prob(self, x: Tensor) -> Tensor:
        logs = ops.log(x)
        return self._log_density_of_logs(logs) - ops.reduce_sum(logs, -1)
