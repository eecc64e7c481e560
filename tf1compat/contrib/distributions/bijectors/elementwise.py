"""More bijectors that transform each element by itself."""

from collections.abc import Callable

from tf1compat import ops
from tf1compat.contrib.distributions.bijectors.transforms import Bijector
from tf1compat.graph.nodes import Tensor


class Inline(Bijector):
    """A bijector made of functions."""

    def __init__(
        self,
        forward_fn: Callable[[Tensor], Tensor] | None = None,
        inverse_fn: Callable[[Tensor], Tensor] | None = None,
        inverse_log_det_jacobian_fn: Callable[[Tensor], Tensor] | None = None,
        forward_log_det_jacobian_fn: Callable[[Tensor], Tensor] | None = None,
        forward_event_shape_fn: Callable[..., object] | None = None,
        forward_event_shape_tensor_fn: Callable[[Tensor], Tensor] | None = None,
        inverse_event_shape_fn: Callable[..., object] | None = None,
        inverse_event_shape_tensor_fn: Callable[[Tensor], Tensor] | None = None,
        is_constant_jacobian: bool = False,
        validate_args: bool = False,
        forward_min_event_ndims: int | None = None,
        inverse_min_event_ndims: int | None = None,
        name: str = "inline",
    ) -> None:
        methods = {f"_{key.removesuffix('_fn')}": value for key, value in locals().items() if key.endswith("_fn")}
        ranks = forward_min_event_ndims, inverse_min_event_ndims
        super().__init__(None, is_constant_jacobian, validate_args, None, *ranks, name)
        vars(self).update({method: function for method, function in methods.items() if function})


class Square(Bijector):
    """x ** 2, on the non-negative numbers."""

    def __init__(self, validate_args: bool = False, name: str = "square") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=0, name=name)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.square(self._check_domain(x, lambda x: x >= 0))

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.sqrt(self._check_domain(y, lambda y: y >= 0))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return ops.log(2 * x)


class Softsign(Bijector):
    """x / (1 + |x|), onto (-1, 1)."""

    def __init__(self, validate_args: bool = False, name: str = "softsign") -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=0, name=name)

    def _forward(self, x: Tensor) -> Tensor:
        return x / (1 + abs(x))

    def _inverse(self, y: Tensor) -> Tensor:
        return y / (1 - abs(self._check_domain(y, lambda y: abs(y) < 1)))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return -2 * ops.log1p(abs(x))


class PowerTransform(Bijector):
    """(1 + power * x) ** (1 / power), which is exp(x) for a power of 0."""

    def __init__(self, power: float = 0.0, validate_args: bool = False, name: str = "power_transform") -> None:
        if power < 0:
            raise ValueError(f"power must not be negative, got {power}.")
        super().__init__(validate_args=validate_args, forward_min_event_ndims=0, name=name)
        self.power = power

    def _compute_logarithm(self, x: Tensor) -> Tensor:
        x = self._check_domain(x, lambda x: x * self.power >= -1)
        return ops.log1p(x * self.power) / self.power if self.power else x

    def _forward(self, x: Tensor) -> Tensor:
        return ops.exp(self._compute_logarithm(x))

    def _inverse(self, y: Tensor) -> Tensor:
        logarithm = ops.log(self._check_domain(y, lambda y: y > 0))
        return ops.expm1(logarithm * self.power) / self.power if self.power else logarithm

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        return (1 - self.power) * self._compute_logarithm(x)


class Gumbel(Bijector):
    """The cdf of a Gumbel distribution."""

    def __init__(
        self, loc: object = 0.0, scale: object = 1.0, validate_args: bool = False, name: str = "gumbel"
    ) -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=0, name=name)
        self.loc, self.scale = ops.convert_to_tensor(loc), self._check_domain(scale, lambda x: x > 0)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.exp(-ops.exp((self.loc - x) / self.scale))

    def _inverse(self, y: Tensor) -> Tensor:
        return self.loc - self.scale * ops.log(-ops.log(self._check_domain(y, _is_probability)))

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        exponent = (self.loc - x) / self.scale
        return exponent - ops.exp(exponent) - ops.log(self.scale)


def _is_probability(x: Tensor) -> Tensor:
    return (x >= 0) & (x <= 1)


class Kumaraswamy(Bijector):
    """The quantile function of a Kumaraswamy distribution."""

    def __init__(
        self,
        concentration1: object = None,
        concentration0: object = None,
        validate_args: bool = False,
        name: str = "kumaraswamy",
    ) -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=0, name=name)
        self.concentration1 = self._check_domain(concentration1, lambda x: x > 0)
        self.concentration0 = self._check_domain(concentration0, lambda x: x > 0)

    def _forward(self, x: Tensor) -> Tensor:
        complement = ops.log1p(-self._check_domain(x, _is_probability)) / self.concentration0
        return ops.exp(ops.log1p(-ops.exp(complement)) / self.concentration1)

    def _inverse(self, y: Tensor) -> Tensor:
        return -ops.expm1(
            self.concentration0 * ops.log1p(-(self._check_domain(y, _is_probability) ** self.concentration1))
        )

    def _inverse_log_det_jacobian(self, y: Tensor) -> Tensor:
        a, b = self.concentration1, self.concentration0
        return ops.log(a * b) + (a - 1) * ops.log(y) + (b - 1) * ops.log1p(-(y**a))


class SinhArcsinh(Bijector):
    """sinh((asinh(x) + skewness) * tailweight)."""

    def __init__(
        self, skewness: object = None, tailweight: object = None, validate_args: bool = False, name: str = "SinhArcsinh"
    ) -> None:
        super().__init__(validate_args=validate_args, forward_min_event_ndims=0, name=name)
        self.skewness = ops.convert_to_tensor(0.0 if skewness is None else skewness)
        weight = ops.convert_to_tensor(1.0 if tailweight is None else tailweight, self.skewness.dtype)
        self.tailweight = self._check_domain(weight, lambda x: x > 0)

    def _forward(self, x: Tensor) -> Tensor:
        return ops.sinh((ops.asinh(x) + self.skewness) * self.tailweight)

    def _inverse(self, y: Tensor) -> Tensor:
        return ops.sinh(ops.asinh(y) / self.tailweight - self.skewness)

    def _forward_log_det_jacobian(self, x: Tensor) -> Tensor:
        # cosh(asinh(x)) is sqrt(1 + x ** 2) without its overflow.
        angle = ops.asinh(x)
        return ops.log(ops.cosh((angle + self.skewness) * self.tailweight) / ops.cosh(angle) * self.tailweight)
