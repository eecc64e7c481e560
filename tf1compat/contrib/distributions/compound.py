"""Distributions made from other distributions."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib.distributions.bijectors.transforms import Identity
from tf1compat.distributions.base import NOT_REPARAMETERIZED, Distribution, divergence, kl_divergence
from tf1compat.distributions.discrete import Categorical
from tf1compat.distributions.family import salted
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import constant_value, folded_shape
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape


def _known_rank(shape: TensorShape, what: str) -> int:
    if shape.ndims is None:
        raise ValueError(f"The rank of {what} must be known while the graph is built.")
    return shape.ndims


def _sum_last(x: Tensor, count: int) -> Tensor:
    return ops.reduce_sum(x, list(range(-count, 0))) if count else x


class _Derived(Distribution):
    """A distribution that by default has the type and shapes of an inner one."""

    def _derive(self, inner: Distribution, arguments: dict[str, Any], kind: Any = None) -> None:
        self._inner, nan_allowed = inner, arguments.get("allow_nan_stats", inner.allow_nan_stats)
        kind = kind or inner.reparameterization_type
        super().__init__(
            inner.dtype,
            kind,
            arguments["validate_args"],
            nan_allowed,
            dict(arguments),
            inner._graph_parents,
            arguments["name"],
        )

    def _batch_shape(self) -> Any:
        return self._inner.batch_shape

    def _batch_shape_tensor(self) -> Tensor:
        return self._inner.batch_shape_tensor()

    def _event_shape(self) -> Any:
        return self._inner.event_shape

    def _event_shape_tensor(self) -> Tensor:
        return self._inner.event_shape_tensor()


class Independent(_Derived):
    """Treats the last axes of a batch of distributions as parts of one event."""

    def __init__(
        self,
        distribution: Distribution,
        reinterpreted_batch_ndims: Any = None,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        self._derive(distribution, locals())
        rank, moved = _known_rank(distribution.batch_shape, "the batch"), reinterpreted_batch_ndims
        moved = max(rank - 1, 0) if moved is None else int(constant_value(ops.convert_to_tensor(moved)))
        if moved > rank:
            raise ValueError(f"reinterpreted_batch_ndims is {moved}, but the batch has only {rank} axes.")
        self.distribution, self.reinterpreted_batch_ndims, self._kept = distribution, moved, rank - moved

    def _batch_shape(self) -> Any:
        return self._inner.batch_shape[: self._kept]

    def _batch_shape_tensor(self) -> Tensor:
        return self._inner.batch_shape_tensor()[: self._kept]

    def _event_shape(self) -> Any:
        return self._inner.batch_shape[self._kept :].concatenate(self._inner.event_shape)

    def _event_shape_tensor(self) -> Tensor:
        return ops.concat([self._inner.batch_shape_tensor()[self._kept :], self._inner.event_shape_tensor()], 0)

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return self._inner.sample(n, seed)

    def _log_prob(self, x: Tensor) -> Tensor:
        return _sum_last(self._inner.log_prob(x), self.reinterpreted_batch_ndims)

    def _entropy(self) -> Tensor:
        return _sum_last(self._inner.entropy(), self.reinterpreted_batch_ndims)

    def _mean(self) -> Tensor:
        return self._inner.mean()

    def _variance(self) -> Tensor:
        return self._inner.variance()

    def _mode(self) -> Tensor:
        return self._inner.mode()


@divergence(Independent)
def _independent_divergence(a: Independent, b: Independent) -> Tensor:
    if a.reinterpreted_batch_ndims != b.reinterpreted_batch_ndims or not a.event_shape.is_compatible_with(
        b.event_shape
    ):
        raise ValueError(f"The event shapes {a.event_shape} and {b.event_shape} do not match.")
    return _sum_last(kl_divergence(a.distribution, b.distribution), a.reinterpreted_batch_ndims)


class _Mixed(_Derived):
    """A mixture. Subclasses give `_each`, which has the components along the axis before an event's."""

    _chooser: Categorical

    @property
    def _axis(self) -> int:
        return -1 - _known_rank(self.event_shape, "an event")

    def _each(self, statistic: str) -> Tensor:
        raise NotImplementedError

    def _weighted(self, values: Tensor, weights: Tensor) -> Tensor:
        return ops.reduce_sum(values * weights[(..., *[None] * (-1 - self._axis))], self._axis)

    def _pick(self, drawn: Tensor, n: Any, seed: int | None) -> Tensor:
        logits = (
            self._chooser.logits
            + ops.zeros(self.batch_shape_tensor(), self._chooser.logits.dtype.base_dtype)[..., None]
        )
        chosen = Categorical(logits).sample(n, seed)
        return self._weighted(drawn, ops.one_hot(chosen, self._chooser.event_size, dtype=self.dtype))

    def _mix_logs(self, logs: Tensor) -> Tensor:
        return ops.reduce_logsumexp(logs + nn.log_softmax(self._chooser.logits), -1)

    def _mean(self) -> Tensor:
        return self._weighted(self._each("mean"), self._chooser.probs)

    def _variance(self) -> Tensor:
        apart = self._each("mean") - ops.expand_dims(self._mean(), self._axis)
        return self._weighted(self._each("variance") + ops.square(apart), self._chooser.probs)


class Mixture(_Mixed):
    """Draws from one of a list of distributions, chosen by a Categorical."""

    def __init__(
        self,
        cat: Categorical,
        components: Any,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        use_static_graph: bool = False,
        name: str = "Mixture",
    ) -> None:
        arguments = dict(locals())
        if not isinstance(cat, Categorical) or not all(isinstance(c, Distribution) for c in components):
            raise TypeError("A Mixture takes a Categorical and a list of distributions.")
        if not components or constant_value(cat.event_size) != len(components):
            raise ValueError(f"`cat` must be known to have one class for each of the {len(components)} components.")
        for component in components:
            cat.batch_shape.merge_with(component.batch_shape)
            components[0].event_shape.merge_with(component.event_shape)
        self._derive(components[0], arguments, NOT_REPARAMETERIZED)
        self.cat = self._chooser = cat
        self.components, self.num_components = list(components), len(components)

    def _each(self, statistic: str) -> Tensor:
        return ops.stack([getattr(component, statistic)() for component in self.components], self._axis)

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        drawn, own_seed = [], seed
        for component in self.components:
            own_seed = salted(own_seed, "mixture")
            drawn.append(component.sample(n, own_seed))
        return self._pick(ops.stack(drawn, self._axis), n, seed)

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._mix_logs(ops.stack([component.log_prob(x) for component in self.components], -1))

    def _log_cdf(self, x: Tensor) -> Tensor:
        return self._mix_logs(ops.stack([component.log_cdf(x) for component in self.components], -1))

    def entropy_lower_bound(self, name: str = "entropy_lower_bound") -> Tensor:
        """Return the weighted mean of the components' entropies."""
        with self._name_scope(name):
            return ops.reduce_sum(ops.stack([c.entropy() for c in self.components], -1) * self.cat.probs, -1)


class MixtureSameFamily(_Mixed):
    """A mixture whose components lie along the last batch axis of one distribution."""

    def __init__(
        self,
        mixture_distribution: Categorical,
        components_distribution: Distribution,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "MixtureSameFamily",
    ) -> None:
        self._derive(components_distribution, locals(), NOT_REPARAMETERIZED)
        mixture_distribution.logits.shape[-1:].merge_with(
            components_distribution.batch_shape.with_rank_at_least(1)[-1:]
        )
        self.mixture_distribution = self._chooser = mixture_distribution
        self.components_distribution = components_distribution

    def _batch_shape(self) -> Any:
        return self._inner.batch_shape[:-1]

    def _batch_shape_tensor(self) -> Tensor:
        return self._inner.batch_shape_tensor()[:-1]

    def _each(self, statistic: str) -> Tensor:
        return getattr(self._inner, statistic)()

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return self._pick(self._inner.sample(n, salted(seed, "mixture")), n, seed)

    def _log_prob(self, x: Tensor) -> Tensor:
        return self._mix_logs(self._inner.log_prob(ops.expand_dims(x, self._axis)))

    def _log_cdf(self, x: Tensor) -> Tensor:
        return self._mix_logs(self._inner.log_cdf(ops.expand_dims(x, self._axis)))


class TransformedDistribution(_Derived):
    """The distribution of `bijector.forward(x)`; a scalar distribution may be repeated to given shapes."""

    def __init__(
        self,
        distribution: Distribution,
        bijector: Any = None,
        batch_shape: Any = None,
        event_shape: Any = None,
        validate_args: bool = False,
        name: str | None = None,
    ) -> None:
        self._derive(distribution, locals())
        self.distribution, self.bijector = distribution, bijector or Identity()
        self._repeats = {}
        for part, sizes in (("batch_shape", batch_shape), ("event_shape", event_shape)):
            if sizes is not None:
                if distribution.batch_shape.ndims or distribution.event_shape.ndims:
                    raise NotImplementedError(f"tf1compat supports `{part}` only over a single scalar distribution.")
                self._repeats[part] = ops.convert_to_tensor(sizes, dtypes.int32)

    def _static(self, part: str) -> TensorShape:
        return TensorShape(folded_shape(self._repeats[part])) if part in self._repeats else getattr(self._inner, part)

    def _batch_shape(self) -> Any:
        return self._static("batch_shape")

    def _batch_shape_tensor(self) -> Tensor:
        return self._repeats.get("batch_shape", self._inner.batch_shape_tensor())

    def _event_shape(self) -> Any:
        return self.bijector.forward_event_shape(self._static("event_shape"))

    def _event_shape_tensor(self) -> Tensor:
        return self.bijector.forward_event_shape_tensor(
            self._repeats.get("event_shape", self._inner.event_shape_tensor())
        )

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        return self.bijector.forward(self._inner.sample(ops.concat([[n], *self._repeats.values()], 0), seed))

    def _log_prob(self, y: Tensor) -> Tensor:
        rank = _known_rank(self.event_shape, "an event")
        repeated_rank = len(self._static("event_shape")) if "event_shape" in self._repeats else 0
        inner = _sum_last(self._inner.log_prob(self.bijector.inverse(y)), repeated_rank)
        return inner + self.bijector.inverse_log_det_jacobian(y, rank)

    def _log_cdf(self, y: Tensor) -> Tensor:
        if "event_shape" in self._repeats:
            raise NotImplementedError
        return self._inner.log_cdf(self.bijector.inverse(y))

    def _quantile(self, p: Tensor) -> Tensor:
        if "event_shape" in self._repeats:
            raise NotImplementedError
        return self.bijector.forward(self._inner.quantile(p))
