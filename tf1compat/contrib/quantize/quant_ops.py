"""Fake quantization of one tensor, with variables that track its range."""

from collections.abc import Callable

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, get_default_graph, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.train.optimizers.moving_averages import assign_moving_average

_STEP_NAME = "fake_quantization_step"


def get_quantization_step() -> Tensor:
    """Return the graph's count of quantized runs, which is incremented by each run that reads it."""
    try:
        return get_default_graph().get_tensor_by_name(f"{_STEP_NAME}/Identity:0")
    except KeyError:
        counter = ops.get_variable(_STEP_NAME, [], dtypes.int64, ops.zeros_initializer(), trainable=False)
        with name_scope(f"{_STEP_NAME}/"):
            return ops.identity(ops.assign_add(counter, 1))


def _quantize_with_range(
    inputs: Tensor,
    update_bound: Callable[[Tensor, Tensor, str], Tensor] | None,
    scope: ops.variable_scope,
    initial_range: tuple[float, float],
    vars_collection: str | None,
    *,
    per_channel: bool,
    num_bits: int,
    narrow_range: bool,
    symmetric: bool,
) -> Tensor:
    """Quantize `inputs` to the range in the variables `min` and `max`, after `update_bound` has changed each."""
    with scope as opened:
        opened.set_partitioner(None)
        collections = [GraphKeys.GLOBAL_VARIABLES, *filter(None, [vars_collection])]
        shape = inputs.shape[-1:] if per_channel else []
        low, high = (
            ops.get_variable(name, shape, None, ops.constant_initializer(value), None, False, collections)
            for name, value in zip(("min", "max"), initial_range)
        )
        if update_bound:
            axes = list(range(len(inputs.shape) - 1)) if per_channel else None
            minimum, maximum = (
                ops.reduce_min(inputs, axes, name="BatchMin"),
                ops.reduce_max(inputs, axes, name="BatchMax"),
            )
            # Without `narrow_range`, two's complement has one more negative level than positive ones.
            ratio = -1 if narrow_range else 2 / 2**num_bits - 1
            low = update_bound(low, ops.minimum(minimum, maximum / ratio if symmetric else 0.0), "AssignMin")
            high = update_bound(high, ops.maximum(maximum, minimum * ratio if symmetric else 0.0), "AssignMax")
        quantize = ops.fake_quant_with_min_max_vars_per_channel if per_channel else ops.fake_quant_with_min_max_vars
        return quantize(inputs, low, high, num_bits=num_bits, narrow_range=narrow_range)


def FixedQuantize(inputs: Tensor, init_min: float = -6.0, init_max: float = 6.0, scope: str | None = None) -> Tensor:
    """Quantize `inputs` to a constant range."""
    with name_scope(scope, "FixedQuantize", [inputs]):
        return ops.fake_quant_with_min_max_args(inputs, min=init_min, max=init_max)


def LastValueQuantize(
    inputs: Tensor,
    per_channel: bool = False,
    init_min: float = -6.0,
    init_max: float = 6.0,
    vars_collection: str | None = None,
    name_prefix: str = "LastValueQuant",
    reuse: bool | None = None,
    is_training: bool = True,
    num_bits: int = 8,
    narrow_range: bool = False,
    symmetric: bool = False,
) -> Tensor:
    """Quantize `inputs` to the range that it had in the last training run."""
    return _quantize_with_range(
        inputs,
        (lambda bound, value, name: ops.assign(bound, value, name=f"{name}Last")) if is_training else None,
        ops.variable_scope(None, name_prefix, [inputs], reuse=reuse),
        (init_min, init_max),
        vars_collection,
        per_channel=per_channel,
        num_bits=num_bits,
        narrow_range=narrow_range,
        symmetric=symmetric,
    )


def MovingAvgQuantize(
    inputs: Tensor,
    per_channel: bool = False,
    init_min: float = -6.0,
    init_max: float = 6.0,
    ema_decay: float = 0.999,
    vars_collection: str | None = GraphKeys.MOVING_AVERAGE_VARIABLES,
    name_prefix: str = "MovingAvgQuantize",
    reuse: bool | None = None,
    is_training: bool = True,
    num_bits: int = 8,
    narrow_range: bool = False,
    symmetric: bool = False,
) -> Tensor:
    """Quantize `inputs` to the moving average of its range in training runs."""

    def update_average(bound: Tensor, value: Tensor, name: str) -> Tensor:
        return assign_moving_average(bound, value, ema_decay, name=f"{name}Ema")

    return _quantize_with_range(
        inputs,
        update_average if is_training else None,
        ops.variable_scope(None, name_prefix, [inputs], reuse=reuse),
        (init_min, init_max),
        vars_collection,
        per_channel=per_channel,
        num_bits=num_bits,
        narrow_range=narrow_range,
        symmetric=symmetric,
    )
