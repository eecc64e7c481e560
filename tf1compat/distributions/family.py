"""What the distributions that are given by parameter tensors share."""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Iterator
from typing import Any

import numpy as np

from tf1compat import nn, ops
from tf1compat.distributions.base import FULLY_REPARAMETERIZED, Distribution
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.kernels.shape_rules import broadcast
from tf1compat.ops.core.routing import with_dependencies


def salted(seed: int | None, salt: str) -> int | None:
    """Return the seed that TF derives for a distribution's second random op."""
    if seed is None:
        return None
    return int(hashlib.md5(f"{seed}{salt}".encode(), usedforsecurity=False).hexdigest()[:8], 16) & 0x7FFFFFFF


def last_size(x: Tensor) -> Any:
    """Return the size of the last axis, as an int if it is known."""
    return x.shape[-1].value if x.shape.ndims and x.shape[-1].value is not None else ops.shape(x)[-1]


def log_beta(a: Tensor, b: Tensor) -> Tensor:
    """Return the logarithm of Euler's beta function."""
    return ops.lgamma(a) + ops.lgamma(b) - ops.lgamma(a + b)


def choose(condition: Tensor, a: Any, b: Any) -> Tensor:
    """`tf.where` with broadcasting."""
    return ops.where_v2(condition, a, b)


class Family(Distribution):
    """A distribution whose shapes follow from its parameters, which are attributes."""

    _EVENT_RANK = 0
    _REPARAMETERIZATION = FULLY_REPARAMETERIZED
    _POSITIVE: tuple[str, ...] = ()  # parameters that `validate_args` checks
    _PER_EVENT: tuple[str, ...] = ()  # parameters whose last axis is an event's

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["_tensors"][name.removeprefix("_")]
        except KeyError:
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'") from None

    @contextlib.contextmanager
    def _building(self, arguments: dict[str, Any], dtype: Any = None) -> Iterator[None]:
        """Open the scope in which a constructor, given its `locals()`, makes the parameters."""
        self._tensors: dict[str, Tensor] = {}
        arguments = dict(arguments)
        self._validate_args = arguments["validate_args"]
        with name_scope(arguments["name"], values=list(arguments.values())) as scope:
            yield
        tensors = list(self._tensors.values())
        if len({tensor.dtype.base_dtype for tensor in tensors}) > 1 or not tensors[0].dtype.is_floating:
            raise ValueError(f"The parameters must be floats of one type, not {[t.dtype.name for t in tensors]}.")
        dtype = tensors[0].dtype.base_dtype if dtype is None else dtypes.as_dtype(dtype)
        checked, nan_allowed = arguments["validate_args"], arguments["allow_nan_stats"]
        Distribution.__init__(self, dtype, self._REPARAMETERIZATION, checked, nan_allowed, arguments, tensors, scope)

    def _hold(self, **given: Any) -> None:
        checked = [name for name in self._POSITIVE if self.validate_args and name in given]
        with control_dependencies([ops.assert_positive(given[name]) for name in checked]):
            for name, value in given.items():
                self._tensors[name] = ops.identity(value, name=name)

    def _define(self, arguments: dict[str, Any], *names: str) -> None:
        """Do a whole constructor's work, where the parameters are the arguments of these names."""
        with self._building(arguments):
            self._hold(**{name: arguments[name] for name in names})

    def _hold_odds(self, logits: Any, probs: Any) -> None:
        """Keep `logits` and `probs`, of which exactly one is given."""
        if (logits is None) == (probs is None):
            raise ValueError("Must pass probs or logits, but not both.")
        vector = "logits" in self._PER_EVENT
        if probs is None:
            logits = ops.convert_to_tensor(logits, name="logits")
            if not logits.dtype.is_floating:
                raise TypeError(f"logits must be floats, not {logits.dtype.name}.")
            probs = (nn.softmax if vector else ops.sigmoid)(logits, name="probs")
        else:
            probs = ops.convert_to_tensor(probs, name="probs")
            if self.validate_args:
                one = ops.ones([], probs.dtype.base_dtype)
                bounded = (
                    ops.assert_near(ops.reduce_sum(probs, -1), one) if vector else ops.assert_less_equal(probs, one)
                )
                probs = with_dependencies([ops.assert_non_negative(probs), bounded], probs)
            with name_scope("logits"):
                logits = ops.log(probs) if vector else ops.log(probs) - ops.log1p(-1.0 * probs)
        self._tensors |= {"logits": logits, "probs": probs}

    @classmethod
    def _param_shapes(cls, sample_shape: Any) -> dict[str, Tensor]:
        if cls._PER_EVENT:
            return super()._param_shapes(sample_shape)
        others = ("validate_args", "allow_nan_stats", "name", "dtype", "probs")
        names = [name for name in inspect.signature(cls).parameters if name not in others]
        return dict.fromkeys(names, ops.convert_to_tensor(sample_shape, dtypes.int32))

    def _batch_parts(self) -> list[tuple[Tensor, int]]:
        """Return each parameter with the number of its last axes that are not the batch's."""
        return [(t, int(name in self._PER_EVENT)) for name, t in self._tensors.items() if name != "probs"]

    def _batch_shape(self) -> Any:
        shapes = [t.static_shape and t.static_shape[: len(t.static_shape) - own] for t, own in self._batch_parts()]
        return functools.reduce(broadcast, shapes)

    def _batch_shape_tensor(self) -> Tensor:
        shapes = [ops.shape(t)[:-own] if own else ops.shape(t) for t, own in self._batch_parts()]
        return functools.reduce(ops.broadcast_dynamic_shape, shapes)

    def _event_shape(self) -> Any:
        return (
            self._tensors[self._PER_EVENT[0]].shape.with_rank_at_least(1)[-1:].with_rank(1)
            if self._EVENT_RANK
            else TensorShape([])
        )

    def _event_shape_tensor(self) -> Tensor:
        return ops.shape(self._tensors[self._PER_EVENT[0]])[-1:]

    def _draws_shape(self, n: Any) -> Tensor:
        event = [self.event_shape_tensor()] if self._EVENT_RANK else []
        return ops.concat([[n], self.batch_shape_tensor(), *event], 0)

    def _open_uniform(self, n: Any, seed: int | None) -> Tensor:
        """Draw from (0, 1), so that the logarithm is finite."""
        return ops.random_uniform(self._draws_shape(n), np.finfo(self.dtype.numpy).tiny, 1.0, self.dtype, seed)

    def _spread(self, x: Any) -> Tensor:
        """Repeat `x` over the whole batch."""
        return x * ops.ones(self.batch_shape_tensor(), x.dtype.base_dtype)

    def _where_defined(self, defined: Tensor, value: Tensor, statistic: str) -> Tensor:
        if self.allow_nan_stats:
            return choose(defined, value, ops.constant(np.nan, value.dtype))
        check = ops.Assert(ops.reduce_all(defined), [f"The {statistic} is not defined for these parameters."])
        return with_dependencies([check], value)

    def _checked(self, x: Tensor, in_support: Any) -> Tensor:
        """Return `x`; with `validate_args`, after asserting `in_support(x)`."""
        if not self.validate_args:
            return x
        check = ops.Assert(ops.reduce_all(in_support(x)), ["A value is outside the distribution's support:", x])
        return with_dependencies([check], x)


def is_count(x: Tensor) -> Tensor:
    """Tell which elements are whole numbers, and not negative."""
    return (x >= 0) & ops.equal(x, ops.floor(x))
