"""`Distribution`, whose underscore methods programs define as in TF, and the table of KL divergences."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.constant_folding import constant_value, folded_shape
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.core.routing import with_dependencies


class ReparameterizationType(NamedTuple):
    """Whether gradients flow from a distribution's samples to its parameters."""

    rep_type: str

    def __repr__(self) -> str:
        return f"<Reparameterization Type: {self.rep_type}>"


FULLY_REPARAMETERIZED = ReparameterizationType("FULLY_REPARAMETERIZED")
NOT_REPARAMETERIZED = ReparameterizationType("NOT_REPARAMETERIZED")

# Where a subclass lacks a method, it follows from the first of these others that it has.
_DERIVED: dict[str, dict[str, Callable[[Tensor], Tensor]]] = {
    "log_prob": {"prob": lambda p: ops.log(p)},
    "prob": {"log_prob": lambda p: ops.exp(p)},
    "log_cdf": {"cdf": lambda p: ops.log(p)},
    "cdf": {"log_cdf": lambda p: ops.exp(p)},
    "survival_function": {"cdf": lambda p: 1.0 - p, "log_cdf": lambda p: -ops.expm1(p)},
    "log_survival_function": {"cdf": lambda p: ops.log1p(-p), "log_cdf": lambda p: ops.log(-ops.expm1(p))},
    "variance": {"stddev": lambda s: ops.square(s)},
    "stddev": {"variance": lambda v: ops.sqrt(v)},
}


def _of_value(method: str, doc: str) -> Callable[..., Tensor]:
    def evaluate(self: Distribution, value: Any, name: str = method) -> Tensor:
        with self._name_scope(name, [value]):
            return self._compute(method, ops.convert_to_tensor(value, name="value", preferred_dtype=self.dtype))

    evaluate.__name__, evaluate.__doc__ = method, doc
    return evaluate


def _statistic(method: str, doc: str) -> Callable[..., Tensor]:
    def evaluate(self: Distribution, name: str = method) -> Tensor:
        with self._name_scope(name):
            return self._compute(method)

    evaluate.__name__, evaluate.__doc__ = method, doc
    return evaluate


class Distribution:
    """A batch of distributions. A sample has the requested shape, then the batch's, then an event's."""

    def __init__(
        self,
        dtype: Any,
        reparameterization_type: ReparameterizationType,
        validate_args: bool,
        allow_nan_stats: bool,
        parameters: dict[str, Any] | None = None,
        graph_parents: Any = None,
        name: str | None = None,
    ) -> None:
        if not (name or "").endswith("/"):
            with name_scope(name or type(self).__name__) as name:
                pass
        self._dtype, self._reparameterization_type = dtype, reparameterization_type
        self._validate_args, self._allow_nan_stats, self._name = validate_args, allow_nan_stats, name
        self._parameters, self._graph_parents = parameters or {}, list(graph_parents or ())

    name = property(lambda self: self._name)
    dtype = property(lambda self: self._dtype)
    reparameterization_type = property(lambda self: self._reparameterization_type)
    validate_args = property(lambda self: self._validate_args)
    allow_nan_stats = property(lambda self: self._allow_nan_stats)

    @property
    def parameters(self) -> dict[str, Any]:
        """The arguments that this was made with."""
        return {key: value for key, value in self._parameters.items() if key not in ("self", "__class__")}

    def copy(self, **override_parameters_kwargs: Any) -> Distribution:
        """Return the same distribution, with some arguments changed."""
        return type(self)(**self.parameters | override_parameters_kwargs)

    @classmethod
    def _param_shapes(cls, sample_shape: Any) -> dict[str, Tensor]:
        raise NotImplementedError(f"{cls.__name__} has no param_shapes.")

    @classmethod
    def param_shapes(cls, sample_shape: Any, name: str = "DistributionParamShapes") -> dict[str, Tensor]:
        """Return the shape that each parameter needs for `sample()` to have `sample_shape`."""
        with name_scope(name, values=[sample_shape]):
            return cls._param_shapes(sample_shape)

    @classmethod
    def param_static_shapes(cls, sample_shape: Any) -> dict[str, TensorShape]:
        """`param_shapes` for a shape that is fully known."""
        sizes = TensorShape(sample_shape)
        sizes.assert_is_fully_defined()
        return {key: TensorShape(constant_value(shape)) for key, shape in cls.param_shapes(sizes.as_list()).items()}

    @contextlib.contextmanager
    def _name_scope(self, name: str | None = None, values: Any = None) -> Iterator[str]:
        with name_scope(self.name), name_scope(name, values=[*(values or ()), *self._graph_parents]) as scope:
            yield scope

    def _compute(self, method: str, *arguments: Any) -> Tensor:
        options = {method: lambda result: result, **_DERIVED.get(method, {})}
        for source, finish in options.items():
            if hasattr(self, f"_{source}"):
                with contextlib.suppress(NotImplementedError):
                    return finish(getattr(self, f"_{source}")(*arguments))
        raise NotImplementedError(f"{method} is not implemented for {type(self).__name__}.")

    def _batch_shape(self) -> Any:
        return None

    def _event_shape(self) -> Any:
        return None

    @property
    def batch_shape(self) -> TensorShape:
        """The static shape of the batch of distributions."""
        return TensorShape(self._batch_shape())

    @property
    def event_shape(self) -> TensorShape:
        """The static shape of one draw from one distribution."""
        return TensorShape(self._event_shape())

    def _shape_tensor(self, part: str, name: str) -> Tensor:
        with self._name_scope(name):
            if (known := getattr(self, part)).is_fully_defined():
                return ops.convert_to_tensor(known.as_list(), dtypes.int32, part)
            return self._compute(f"{part}_tensor")

    def batch_shape_tensor(self, name: str = "batch_shape_tensor") -> Tensor:
        """Return the batch's shape as an int32 vector."""
        return self._shape_tensor("batch_shape", name)

    def event_shape_tensor(self, name: str = "event_shape_tensor") -> Tensor:
        """Return an event's shape as an int32 vector."""
        return self._shape_tensor("event_shape", name)

    def _is_scalar(self, part: str, name: str) -> Tensor:
        with self._name_scope(name):
            rank = getattr(self, part).ndims
            return (
                ops.equal(ops.size(self._shape_tensor(part, part)), 0)
                if rank is None
                else ops.constant(rank == 0, name=name)
            )

    def is_scalar_batch(self, name: str = "is_scalar_batch") -> Tensor:
        """Tell whether this is a single distribution."""
        return self._is_scalar("batch_shape", name)

    def is_scalar_event(self, name: str = "is_scalar_event") -> Tensor:
        """Tell whether a draw is a single number."""
        return self._is_scalar("event_shape", name)

    def _sample_n(self, n: Any, seed: int | None = None) -> Tensor:
        raise NotImplementedError(f"sample is not implemented for {type(self).__name__}.")

    def sample(self, sample_shape: Any = (), seed: int | None = None, name: str = "sample") -> Tensor:
        """Draw `sample_shape` times from each distribution."""
        with self._name_scope(name, [sample_shape]):
            sizes = ops.convert_to_tensor(sample_shape, dtypes.int32, "sample_shape")
            known = constant_value(sizes)
            count = ops.reduce_prod(sizes) if known is None else math.prod(np.ravel(known).tolist())
            if sizes.shape.ndims != 1:
                sizes = (
                    ops.reshape(sizes, [-1]) if known is None else ops.constant(np.ravel(known), name="sample_shape")
                )
            drawn = self._sample_n(count, seed)
            drawn = ops.reshape(drawn, ops.concat([sizes, ops.shape(drawn)[1:]], 0))
            drawn.set_shape(
                TensorShape(folded_shape(sizes)).concatenate(self.batch_shape).concatenate(self.event_shape)
            )
            return drawn

    log_prob = _of_value("log_prob", "Return the logarithm of the density or mass at `value`.")
    prob = _of_value("prob", "Return the density or mass at `value`.")
    log_cdf = _of_value("log_cdf", "Return log P[X <= value].")
    cdf = _of_value("cdf", "Return P[X <= value].")
    log_survival_function = _of_value("log_survival_function", "Return log P[X > value].")
    survival_function = _of_value("survival_function", "Return P[X > value].")
    quantile = _of_value("quantile", "Return the x at which the cdf is `value`.")
    entropy = _statistic("entropy", "Return the entropy in nats.")
    mean = _statistic("mean", "Return the mean.")
    variance = _statistic("variance", "Return the variance of each element.")
    stddev = _statistic("stddev", "Return the standard deviation of each element.")
    covariance = _statistic("covariance", "Return the covariance matrix.")
    mode = _statistic("mode", "Return the likeliest value.")

    def kl_divergence(self, other: Distribution, name: str = "kl_divergence") -> Tensor:
        """Return KL(self || other)."""
        with self._name_scope(name):
            return kl_divergence(self, other, self.allow_nan_stats)

    def cross_entropy(self, other: Distribution, name: str = "cross_entropy") -> Tensor:
        """Return the mean of -other.log_prob under this distribution."""
        with self._name_scope(name):
            return self.entropy() + kl_divergence(self, other, self.allow_nan_stats)

    def __str__(self) -> str:
        shapes = "".join(
            f", {part}={getattr(self, part)}" for part in ("batch_shape", "event_shape") if getattr(self, part)
        )
        return f'tfp.distributions.{type(self).__name__}("{self.name}"{shapes}, dtype={self.dtype.name})'

    def __repr__(self) -> str:
        shapes = f"batch_shape={self.batch_shape} event_shape={self.event_shape}"
        return f"<tfp.distributions.{type(self).__name__} '{self.name}' {shapes} dtype={self.dtype.name}>"


_DIVERGENCES: dict[tuple[type, type], Callable[..., Tensor]] = {}


class RegisterKL:
    """Decorates `function(a, b, name=None)` as the KL divergence between two classes of distribution."""

    def __init__(self, dist_cls_a: type, dist_cls_b: type) -> None:
        self._key = dist_cls_a, dist_cls_b

    def __call__(self, kl_fn: Callable[..., Tensor]) -> Callable[..., Tensor]:
        if not callable(kl_fn):
            raise TypeError(f"kl_fn must be callable, not {kl_fn!r}.")
        if self._key in _DIVERGENCES:
            raise ValueError(f"KL({self._key[0].__name__} || {self._key[1].__name__}) is registered already.")
        _DIVERGENCES[self._key] = kl_fn
        return kl_fn


def kl_divergence(
    distribution_a: Any, distribution_b: Any, allow_nan_stats: bool = True, name: str | None = None
) -> Tensor:
    """Return KL(a || b), by the formula registered for the nearest of their base classes."""
    a, b = type(distribution_a), type(distribution_b)
    distances = {
        (x, y): i + j for i, x in enumerate(a.__mro__) for j, y in enumerate(b.__mro__) if (x, y) in _DIVERGENCES
    }
    if not distances:
        raise NotImplementedError(f"No formula for KL({a.__name__} || {b.__name__}) is registered.")
    with name_scope("KullbackLeibler"):
        found = _DIVERGENCES[min(distances, key=distances.__getitem__)](distribution_a, distribution_b, name=name)
        if allow_nan_stats:
            return found
        defined = ops.Assert(~ops.reduce_any(ops.is_nan(found)), ["The KL divergence is NaN:", found])
        return with_dependencies([defined], found)


def divergence(family: type) -> Callable[[Callable[[Any, Any], Tensor]], Callable[..., Tensor]]:
    """Register `formula(a, b)` as the KL divergence within a family."""

    def register(formula: Callable[[Any, Any], Tensor]) -> Callable[..., Tensor]:
        @functools.wraps(formula)
        def scoped(a: Any, b: Any, name: str | None = None) -> Tensor:
            with name_scope(name, "kl_{0}_{0}".format(family.__name__.lower())):
                return formula(a, b)

        return RegisterKL(family, family)(scoped)

    return register
