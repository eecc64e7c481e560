"""Distributions of classes, and of counts of classes."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.distributions.base import NOT_REPARAMETERIZED, divergence
from tf1compat.distributions.family import Family, is_count, last_size, salted
from tf1compat.distributions.positive import shares_covariance
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor


class Discrete(Family):
    """A distribution of whole numbers, whose samples have no gradient."""

    _REPARAMETERIZATION = NOT_REPARAMETERIZED


class Bernoulli(Discrete):
    """One with probability `probs`, and otherwise zero."""

    def __init__(
        self,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = dtypes.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Bernoulli",
    ) -> None:
        with self._building(locals(), dtype):
            self._hold_odds(logits, probs)

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return ops.cast(
            ops.random_uniform(self._draws_shape(n), dtype=self.probs.dtype.base_dtype, seed=seed) < self.probs,
            self.dtype,
        )

    def _log_prob(self, event: Tensor) -> Tensor:
        event, logits = ops.cast(event, self.logits.dtype.base_dtype), self.logits
        event = self._checked(event, lambda x: is_count(x) & (x <= 1))
        if not (event.shape.is_fully_defined() and event.static_shape == logits.static_shape):
            event, logits = ops.ones_like(logits) * event, ops.ones_like(event) * logits
        return -nn.sigmoid_cross_entropy_with_logits(labels=event, logits=logits)

    def _entropy(self) -> Tensor:
        return -self.logits * (ops.sigmoid(self.logits) - 1) + nn.softplus(-self.logits)

    def _mean(self) -> Tensor:
        return ops.identity(self.probs)

    def _variance(self) -> Tensor:
        return self._mean() * (1.0 - self.probs)

    def _mode(self) -> Tensor:
        return ops.cast(self.probs > 0.5, self.dtype)


@divergence(Bernoulli)
def _bernoulli_divergence(a: Bernoulli, b: Bernoulli) -> Tensor:
    if_one, if_zero = nn.softplus(-b.logits) - nn.softplus(-a.logits), nn.softplus(b.logits) - nn.softplus(a.logits)
    return ops.sigmoid(a.logits) * if_one + ops.sigmoid(-a.logits) * if_zero


class Categorical(Discrete):
    """A class number, with probabilities along the last axis of `probs`."""

    _PER_EVENT = ("logits", "probs")

    def __init__(
        self,
        logits: Any = None,
        probs: Any = None,
        dtype: Any = dtypes.int32,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Categorical",
    ) -> None:
        with self._building(locals(), dtype):
            self._hold_odds(logits, probs)
            rank = self.logits.shape.with_rank_at_least(1).ndims
            self._batch_rank = ops.convert_to_tensor((rank or ops.rank(self.logits)) - 1, name="batch_rank")
            shape = ops.shape(self.logits, name="logits_shape")
            self.event_size = ops.convert_to_tensor(last_size(self.logits), name="event_size")
            with name_scope("batch_shape"):
                self._batch_sizes = shape[:-1]

    def _batch_shape_tensor(self) -> Tensor:
        return ops.identity(self._batch_sizes)

    def _classes(self, n: Any, seed: int | None) -> Tensor:
        rows = self.logits if self.logits.shape.ndims == 2 else ops.reshape(self.logits, [-1, self.event_size])
        drawn = ops.multinomial(rows, n, seed, output_dtype=dtypes.int64 if self.dtype.size > 4 else dtypes.int32)
        return ops.reshape(ops.transpose(drawn), ops.concat([[n], self.batch_shape_tensor()], 0))

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return ops.cast(self._classes(n, seed), self.dtype)

    def _log_prob(self, k: Tensor) -> Tensor:
        if not k.dtype.is_integer:
            k = ops.cast(self._checked(ops.cast(k, dtypes.float64), is_count), dtypes.int32)
        logits = self.logits
        if not (k.shape.is_fully_defined() and logits.static_shape and k.static_shape == logits.static_shape[:-1]):
            logits = logits * ops.ones_like(k[..., None], logits.dtype.base_dtype)
            k = k * ops.ones(ops.shape(logits)[:-1], k.dtype.base_dtype)
        return -nn.sparse_softmax_cross_entropy_with_logits(labels=k, logits=logits)

    def _cdf(self, k: Tensor) -> Tensor:
        # TF leaves class k itself out.
        before = ops.range(self.event_size) < ops.cast(k, dtypes.int32)[..., None]
        return ops.reduce_sum(self.probs * ops.cast(before, self.probs.dtype.base_dtype), -1)

    def _entropy(self) -> Tensor:
        return -ops.reduce_sum(nn.log_softmax(self.logits) * self.probs, -1)

    def _mode(self) -> Tensor:
        return ops.cast(ops.argmax(self.logits, self._batch_rank), self.dtype)


@divergence(Categorical)
def _categorical_divergence(a: Categorical, b: Categorical) -> Tensor:
    gap = nn.log_softmax(a.logits) - nn.log_softmax(b.logits)
    return ops.reduce_sum(nn.softmax(a.logits) * gap, -1)


class _Counts(Discrete):
    """How often each class comes up in `total_count` draws."""

    _EVENT_RANK = 1

    def _tally(self, logits: Tensor, n: Any, seed: int | None) -> Tensor:
        """Return, as [n, rows, classes], the counts of `n` rounds of draws from each row of `logits`."""
        totals = ops.cast(ops.reshape(self.total_count * ops.ones_like(logits[..., 0]), [-1, 1, 1]), dtypes.int32)
        most, classes = ops.reduce_max(totals), last_size(logits)
        drawn = ops.reshape(ops.multinomial(ops.reshape(logits, [-1, classes]), n * most, seed), [-1, n, most])
        counted = ops.cast(ops.range(most) < totals, self.dtype)[..., None]
        counts = ops.reduce_sum(ops.one_hot(drawn, classes, dtype=self.dtype) * counted, 2)
        return ops.transpose(counts, [1, 0, 2])

    def _valid(self, counts: Tensor) -> Tensor:
        return self._checked(
            counts, lambda x: is_count(x) & ops.equal(ops.reduce_sum(x, -1), self.total_count)[..., None]
        )

    def _log_orderings(self, counts: Tensor) -> Tensor:
        return ops.lgamma(self.total_count + 1) - ops.reduce_sum(ops.lgamma(counts + 1), -1)

    def _variance(self) -> Tensor:
        return ops.matrix_diag_part(self._compute("covariance"))


class Multinomial(_Counts):
    """The counts of each class in `total_count` independent draws."""

    _PER_EVENT = ("logits", "probs")

    def __init__(
        self,
        total_count: Any,
        logits: Any = None,
        probs: Any = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Multinomial",
    ) -> None:
        with self._building(locals()):
            self._hold(total_count=self._checked(ops.convert_to_tensor(total_count), is_count))
            self._hold_odds(logits, probs)

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        logits = self.logits * ops.ones_like(self.total_count)[..., None]
        return ops.reshape(self._tally(logits, n, seed), self._draws_shape(n))

    def _log_prob(self, counts: Tensor) -> Tensor:
        return ops.reduce_sum(self._valid(counts) * nn.log_softmax(self.logits), -1) + self._log_orderings(counts)

    def _mean(self) -> Tensor:
        return self.total_count[..., None] * self.probs

    def _covariance(self) -> Tensor:
        return shares_covariance(self.probs, self.total_count)


class DirichletMultinomial(_Counts):
    """A multinomial whose probabilities are drawn from a Dirichlet distribution."""

    _POSITIVE = _PER_EVENT = ("concentration",)

    def __init__(
        self,
        total_count: Any,
        concentration: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "DirichletMultinomial",
    ) -> None:
        with self._building(locals()):
            self._hold(
                total_count=self._checked(ops.convert_to_tensor(total_count), is_count), concentration=concentration
            )
            self.total_concentration = ops.reduce_sum(self.concentration, -1)

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        concentration = self.concentration * ops.ones_like(self.total_count)[..., None]
        logits = ops.log(ops.random_gamma([n], concentration, dtype=self.dtype, seed=seed))
        return ops.reshape(self._tally(logits, 1, salted(seed, "dirichlet_multinomial")), self._draws_shape(n))

    def _log_prob(self, counts: Tensor) -> Tensor:
        ordered = ops.lbeta(self.concentration + self._valid(counts)) - ops.lbeta(self.concentration)
        return ordered + self._log_orderings(counts)

    def _shares(self) -> Tensor:
        return self.concentration / self.total_concentration[..., None]

    def _mean(self) -> Tensor:
        return self.total_count[..., None] * self._shares()

    def _covariance(self) -> Tensor:
        n, total = self.total_count, self.total_concentration
        return shares_covariance(self._shares(), n * (n + total) / (1 + total))
