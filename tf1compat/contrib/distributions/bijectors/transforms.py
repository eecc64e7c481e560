"""Invertible functions that know how they stretch volume."""

import functools
from collections.abc import Callable
from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib.distributions.shaping import softplus_inverse
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.core.routing import with_dependencies


class Bijector:
    """Subclasses define `_forward`, `_inverse`, and either direction's `_*_log_det_jacobian`."""

    def __init__(
        self,
        graph_parents: Any = None,
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        dtype: Any = None,
        forward_min_event_ndims: int | None = None,
        inverse_min_event_ndims: int | None = None,
        name: str | None = None,
    ) -> None:
        ranks = [rank for rank in (forward_min_event_ndims, inverse_min_event_ndims) if rank is not None]
        if not ranks:
            raise ValueError("Give forward_min_event_ndims or inverse_min_event_ndims.")
        self.forward_min_event_ndims, self.inverse_min_event_ndims = ranks[0], ranks[-1]
        self.graph_parents, self.is_constant_jacobian = graph_parents or [], is_constant_jacobian
        self.validate_args, self.dtype, self.name = validate_args, dtype, name or type(self).__name__.lower()
        self._sources: dict[Tensor, Tensor] = {}

    def _call(self, method: str, value: Any, name: str) -> Tensor:
        if not hasattr(self, method):
            raise NotImplementedError(f"{type(self).__name__} defines no {method}.")
        with name_scope(self.name), name_scope(name, values=[value]):
            return getattr(self, method)(ops.convert_to_tensor(value))

    def _check_domain(self, value: object, is_valid: Callable[[Tensor], Tensor]) -> Tensor:
        """Return `value` as a tensor; with `validate_args`, after asserting `is_valid` for every element."""
        tensor = ops.convert_to_tensor(value)
        if not self.validate_args:
            return tensor
        check = ops.Assert(ops.reduce_all(is_valid(tensor)), [f"A value is outside the domain of {self.name}:", tensor])
        return with_dependencies([check], tensor)

    def forward(self, x: Any, name: str = "forward") -> Tensor:
        """Apply the function."""
        x = ops.convert_to_tensor(x)
        y = self._call("_forward", x, name)
        self._sources[y] = x
        return y

    def inverse(self, y: Any, name: str = "inverse") -> Tensor:
        """Undo the function; exactly, for a tensor that `forward` made."""
        y = ops.convert_to_tensor(y)
        return self._sources[y] if y in self._sources else self._call("_inverse", y, name)

    def _log_stretch(self, direction: str, back: str, value: Any, event_ndims: int, name: str) -> Tensor:
        value, least = ops.convert_to_tensor(value), getattr(self, f"{direction}_min_event_ndims")
        if event_ndims < least:
            raise ValueError(f"event_ndims must be at least {least}, not {event_ndims}.")
        if hasattr(self, f"_{direction}_log_det_jacobian"):
            logs = self._call(f"_{direction}_log_det_jacobian", value, name)
        else:
            logs = -self._call(f"_{back}_log_det_jacobian", getattr(self, direction)(value), name)
        if event_ndims == least:
            return logs
        ones = ops.ones(ops.shape(value)[-event_ndims : -least or None], logs.dtype.base_dtype)
        return ops.reduce_sum(logs * ones, list(range(least - event_ndims, 0)))

    def forward_log_det_jacobian(self, x: Any, event_ndims: int, name: str = "forward_log_det_jacobian") -> Tensor:
        """Return the log of how much `forward` stretches an event, the last `event_ndims` axes of `x`."""
        return self._log_stretch("forward", "inverse", x, event_ndims, name)

    def inverse_log_det_jacobian(self, y: Any, event_ndims: int, name: str = "inverse_log_det_jacobian") -> Tensor:
        """Return the log of how much `inverse` stretches an event, the last `event_ndims` axes of `y`."""
        return self._log_stretch("inverse", "forward", y, event_ndims, name)

    def _forward_event_shape(self, shape: Any) -> Any:
        return shape

    _inverse_event_shape = _forward_event_shape_tensor = _inverse_event_shape_tensor = _forward_event_shape

    def forward_event_shape(self, input_shape: Any) -> TensorShape:
        """Return the static shape of an event after `forward`."""
        return self._forward_event_shape(TensorShape(input_shape))

    def inverse_event_shape(self, output_shape: Any) -> TensorShape:
        """Return the static shape of an event after `inverse`."""
        return self._inverse_event_shape(TensorShape(output_shape))

    def forward_event_shape_tensor(self, input_shape: Any, name: str = "forward_event_shape_tensor") -> Tensor:
        """Return the shape of an event after `forward`."""
        return self._call("_forward_event_shape_tensor", input_shape, name)

    def inverse_event_shape_tensor(self, output_shape: Any, name: str = "inverse_event_shape_tensor") -> Tensor:
        """Return the shape of an event after `inverse`."""
        return self._call("_inverse_event_shape_tensor", output_shape, name)


class AffineScalar(Bijector):
    """scale * x + shift, for each element."""

    def __init__(
        self, shift: Any = None, scale: Any = None, validate_args: bool = False, name: str = "affine_scalar"
    ) -> None:
        super().__init__(None, True, validate_args, forward_min_event_ndims=0, name=name)
        self.shift, self.scale = (None if value is None else ops.convert_to_tensor(value) for value in (shift, scale))

    def _forward(self, x: Tensor) -> Tensor:
        y = x if self.scale is None else x * self.scale
        return y if self.shift is None else y + self.shift

    def _inverse(self, y: Tensor) -> Tensor:
        x = y if self.shift is None else y - self.shift
        return x if self.scale is None else x / self.scale

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return ops.zeros([], x.dtype.base_dtype) if self.scale is None else ops.log(ops.abs(self.scale))


class Identity(AffineScalar):
    """Changes nothing."""

    def __init__(self, validate_args: bool = False, name: str = "identity") -> None:
        super().__init__(validate_args=validate_args, name=name)


class Exp(Bijector):
    """exp(x), onto the positive numbers."""

    def __init__(self, validate_args: bool = False, name: str = "exp") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=0, name=name)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.exp(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.log(y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return x


class Sigmoid(Bijector):
    """sigmoid(x), onto (0, 1)."""

    def __init__(self, validate_args: bool = False, name: str = "sigmoid") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=0, name=name)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.sigmoid(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.log(y) - ops.log1p(-y)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return -nn.softplus(-x) - nn.softplus(x)


class Softplus(Bijector):
    """c * softplus(x / c), where c is `hinge_softness`."""

    def __init__(self, hinge_softness: Any = None, validate_args: bool = False, name: str = "softplus") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=0, name=name)
        self.hinge_softness = hinge_softness
        self._width = 1.0 if hinge_softness is None else hinge_softness

    def _forward(self, x: Tensor) -> Tensor:
        return nn.softplus(x / self._width) * self._width

    def _inverse(self, y: Tensor) -> Tensor:
        return softplus_inverse(y / self._width) * self._width

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return -nn.softplus(-x / self._width)


class Invert(Bijector):
    """Another bijector, backwards."""

    def __init__(self, bijector: Bijector, validate_args: bool = False, name: str | None = None) -> None:
        ranks = bijector.inverse_min_event_ndims, bijector.forward_min_event_ndims
        super().__init__(None, bijector.is_constant_jacobian, validate_args, bijector.dtype, *ranks, name)
        self.bijector, self._forward, self._inverse = bijector, bijector.inverse, bijector.forward
        for part in ("event_shape", "event_shape_tensor"):
            setattr(self, f"_forward_{part}", getattr(bijector, f"inverse_{part}"))
            setattr(self, f"_inverse_{part}", getattr(bijector, f"forward_{part}"))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return self.bijector.inverse_log_det_jacobian(x, self.forward_min_event_ndims)


class Chain(Bijector):
    """Bijectors applied from the last to the first."""

    def __init__(self, bijectors: Any = None, validate_args: bool = False, name: str | None = None) -> None:
        self.bijectors = list(bijectors or ())
        rank = rank_change = 0
        for part in reversed(self.bijectors):
            rank = max(rank, part.forward_min_event_ndims - rank_change)
            rank_change += part.inverse_min_event_ndims - part.forward_min_event_ndims
        constant = all(part.is_constant_jacobian for part in self.bijectors)
        super().__init__(None, constant, validate_args, None, rank, rank + rank_change, name)

    def _forward(self, x: Tensor) -> Tensor:
        for part in reversed(self.bijectors):
            x = part.forward(x)
        return x

    def _inverse(self, y: Tensor) -> Tensor:
        for part in self.bijectors:
            y = part.inverse(y)
        return y

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        total, rank = ops.zeros([], x.dtype.base_dtype), self.forward_min_event_ndims
        for part in reversed(self.bijectors):
            total, x = total + part.forward_log_det_jacobian(x, rank), part.forward(x)
            rank += part.inverse_min_event_ndims - part.forward_min_event_ndims
        return total

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        total, rank = ops.zeros([], y.dtype.base_dtype), self.inverse_min_event_ndims
        for part in self.bijectors:
            total, y = total + part.inverse_log_det_jacobian(y, rank), part.inverse(y)
            rank += part.forward_min_event_ndims - part.inverse_min_event_ndims
        return total

    def _forward_event_shape(self, shape: TensorShape) -> TensorShape:
        return functools.reduce(lambda sizes, part: part.forward_event_shape(sizes), self.bijectors[::-1], shape)

    def _inverse_event_shape(self, shape: TensorShape) -> TensorShape:
        return functools.reduce(lambda sizes, part: part.inverse_event_shape(sizes), self.bijectors, shape)

    def _forward_event_shape_tensor(self, shape: Tensor) -> Tensor:
        return functools.reduce(lambda sizes, part: part.forward_event_shape_tensor(sizes), self.bijectors[::-1], shape)

    def _inverse_event_shape_tensor(self, shape: Tensor) -> Tensor:
        return functools.reduce(lambda sizes, part: part.inverse_event_shape_tensor(sizes), self.bijectors, shape)
