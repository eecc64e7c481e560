"""Learning rates that are functions of the global step."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import executing_eagerly, name_scope
from tf1compat.graph.nodes import Tensor


def _defer_in_eager_mode[**P](schedule: Callable[P, Tensor]) -> Callable[P, Any]:
    """In eager mode a schedule returns a function, which optimizers call at each step."""

    @functools.wraps(schedule)
    def call(*args: P.args, **kwargs: P.kwargs) -> Any:
        compute_rate = functools.partial(schedule, *args, **kwargs)
        rate = compute_rate()  # Validates the arguments in either mode.
        return compute_rate if executing_eagerly() else rate

    return call


def _in_rate_type(learning_rate: Any, global_step: Any, *others: Any) -> list[Tensor]:
    """Return the rate, the step and the others, as tensors of the rate's type."""
    if global_step is None:
        raise ValueError("A decaying learning rate needs a global_step.")
    rate = ops.convert_to_tensor(learning_rate, name="initial_learning_rate")
    dtype = rate.dtype.base_dtype
    others = tuple(ops.cast(value, dtype) for value in others)
    return [rate, ops.cast(global_step, dtype), *others]


@_defer_in_eager_mode
def exponential_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiply the rate by `decay_rate` every `decay_steps`, smoothly or with `staircase` all at once."""
    with name_scope(name or "ExponentialDecay") as scope:
        rate, step, period, factor = _in_rate_type(learning_rate, global_step, decay_steps, decay_rate)
        periods = ops.floor(step / period) if staircase else step / period
        return ops.multiply(rate, ops.pow(factor, periods), name=scope)


@_defer_in_eager_mode
def natural_exp_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiply the rate by exp(-decay_rate) every `decay_steps`."""
    return exponential_decay.__wrapped__(  # type: ignore[attr-defined]
        learning_rate, global_step, decay_steps, ops.exp(ops.negative(decay_rate)), staircase, name
    )


@_defer_in_eager_mode
def inverse_time_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    decay_rate: Any,
    staircase: bool = False,
    name: str | None = None,
) -> Tensor:
    """Divide the rate by 1 + decay_rate * global_step / decay_steps."""
    with name_scope(name or "InverseTimeDecay") as scope:
        rate, step, period, slope = _in_rate_type(learning_rate, global_step, decay_steps, decay_rate)
        periods = ops.floor(step / period) if staircase else step / period
        divisor = ops.add(ops.cast(ops.constant(1), rate.dtype.base_dtype), ops.multiply(slope, periods))
        return ops.div(rate, divisor, name=scope)


@_defer_in_eager_mode
def polynomial_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    end_learning_rate: Any = 0.0001,
    power: Any = 1.0,
    cycle: bool = False,
    name: str | None = None,
) -> Tensor:
    """Go to `end_learning_rate` over `decay_steps`; with `cycle`, over the next multiple of them."""
    with name_scope(name or "PolynomialDecay") as scope:
        rate, step, end, power = _in_rate_type(learning_rate, global_step, end_learning_rate, power)
        period = ops.cast(decay_steps, step.dtype)
        if cycle:
            periods = ops.cond(
                ops.equal(step, 0),
                lambda: ops.constant(1.0, period.dtype),
                lambda: ops.ceil(step / decay_steps),
            )
            period = ops.multiply(period, periods)
        else:
            step = ops.minimum(step, decay_steps)
        done = ops.div(step, period)
        return ops.add(ops.multiply(rate - end, ops.pow(1 - done, power)), end, name=scope)


@_defer_in_eager_mode
def piecewise_constant(x: Any, boundaries: Sequence[Any], values: Sequence[Any], name: str | None = None) -> Tensor:
    """Return values[i] for the first boundary i that `x` does not exceed, or else the last value."""
    boundaries = [ops.convert_to_tensor(boundary) for boundary in nest.flatten(boundaries)]
    values = [ops.convert_to_tensor(value) for value in nest.flatten(values)]
    x = ops.convert_to_tensor(x)
    for index, boundary in enumerate(boundaries):
        kinds = boundary.dtype.base_dtype, x.dtype.base_dtype
        if kinds == (
            dtypes.int32,
            dtypes.int64,
        ):  # Python's integers become int32, and a global step is int64.
            boundaries[index] = ops.cast(boundary, dtypes.int64)
        elif kinds[0] != kinds[1]:
            raise ValueError(f"The boundaries are {kinds[0].name}, and must have the type of x, {kinds[1].name}.")
    if len({value.dtype.base_dtype for value in values}) > 1:
        raise ValueError("The values must all have one type.")
    if len(boundaries) != len(values) - 1:
        raise ValueError(f"{len(values)} values need {len(values) - 1} boundaries, not {len(boundaries)}.")
    with name_scope(name or "PiecewiseConstant"):
        cases = [(x <= boundaries[0], values[0]), (x > boundaries[-1], values[-1])]
        cases += [((x > low) & (x <= high), value) for low, high, value in zip(boundaries, boundaries[1:], values[1:])]
        return ops.case([(test, lambda value=value: value) for test, value in cases], lambda: values[0], exclusive=True)


def _half_cosine(turn: Tensor) -> Tensor:
    """Fall from 1 to 0 as `turn` goes from 0 to 1."""
    return 0.5 * (1.0 + ops.cos(ops.constant(math.pi, turn.dtype) * turn))


@_defer_in_eager_mode
def cosine_decay(
    learning_rate: Any, global_step: Any, decay_steps: Any, alpha: Any = 0.0, name: str | None = None
) -> Tensor:
    """Fall along half a cosine to `alpha` times the rate, over `decay_steps`."""
    with name_scope(name or "CosineDecay"):
        rate, step, period = _in_rate_type(learning_rate, global_step, decay_steps)
        return ops.multiply(rate, (1 - alpha) * _half_cosine(ops.minimum(step, period) / period) + alpha)


@_defer_in_eager_mode
def cosine_decay_restarts(
    learning_rate: Any,
    global_step: Any,
    first_decay_steps: Any,
    t_mul: Any = 2.0,
    m_mul: Any = 1.0,
    alpha: Any = 0.0,
    name: str | None = None,
) -> Tensor:
    """Repeat `cosine_decay`, each time `t_mul` times as long and from `m_mul` times as high."""
    with name_scope(name or "SGDRDecay") as scope:
        rate, step, period, alpha, t_mul, m_mul = _in_rate_type(
            learning_rate, global_step, first_decay_steps, alpha, t_mul, m_mul
        )
        periods = step / period

        def equal_rounds() -> tuple[Tensor, Tensor]:
            restarts = ops.floor(periods)
            return restarts, periods - restarts

        def growing_rounds() -> tuple[Tensor, Tensor]:
            restarts = ops.floor(ops.log(1.0 - periods * (1.0 - t_mul)) / ops.log(t_mul))
            before = (1.0 - t_mul**restarts) / (1.0 - t_mul)
            return restarts, (periods - before) / t_mul**restarts

        restarts, turn = ops.cond(ops.equal(t_mul, 1.0), equal_rounds, growing_rounds)
        height = m_mul**restarts
        wave = 0.5 * height * (1.0 + ops.cos(ops.constant(math.pi, turn.dtype) * turn))
        return ops.multiply(rate, (1 - alpha) * wave + alpha, name=scope)


@_defer_in_eager_mode
def linear_cosine_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    num_periods: Any = 0.5,
    alpha: Any = 0.0,
    beta: Any = 0.001,
    name: str | None = None,
) -> Tensor:
    """Multiply the rate by (alpha + a falling line) * a cosine wave + beta."""
    with name_scope(name or "LinearCosineDecay") as scope:
        rate, step, period, waves, alpha, beta = _in_rate_type(
            learning_rate, global_step, decay_steps, num_periods, alpha, beta
        )
        step = ops.minimum(step, period)
        line, done = (period - step) / period, step / period
        wave = _half_cosine(2.0 * waves * done)
        return ops.multiply(rate, (alpha + line) * wave + beta, name=scope)


@_defer_in_eager_mode
def noisy_linear_cosine_decay(
    learning_rate: Any,
    global_step: Any,
    decay_steps: Any,
    initial_variance: Any = 1.0,
    variance_decay: Any = 0.55,
    num_periods: Any = 0.5,
    alpha: Any = 0.0,
    beta: Any = 0.001,
    name: str | None = None,
) -> Tensor:
    """`linear_cosine_decay` with normal noise on the line, of a variance that fades."""
    with name_scope(name or "NoisyLinearCosineDecay") as scope:
        settings = decay_steps, initial_variance, variance_decay, num_periods, alpha, beta
        rate, step, period, variance, fading, waves, alpha, beta = _in_rate_type(learning_rate, global_step, *settings)
        step = ops.minimum(step, period)
        line = (period - step) / period
        deviation = ops.sqrt(variance / ops.pow(1.0 + step, fading))
        line += ops.random_normal(line.shape, stddev=deviation, dtype=line.dtype)
        done = step / period
        wave = _half_cosine(2.0 * waves * done)
        return ops.multiply(rate, (alpha + line) * wave + beta, name=scope)
