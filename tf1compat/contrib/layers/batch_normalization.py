"""`batch_norm`, which takes one of three routes, as TF's does. They differ in their variances and updates."""

import functools
import types
from typing import Any

from tf1compat import layers, nn, ops
from tf1compat.contrib.framework.argument_scopes import add_arg_scope
from tf1compat.contrib.layers.conventions import collect_variable, finished, keras_format, layer_scope, parameter
from tf1compat.contrib.layers.utils import channel_dimension, last_dimension
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import GraphKeys, add_to_collections, control_dependencies
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.engine.configured import arranged
from tf1compat.keras.engine.phases import known_flag, smart_cond
from tf1compat.train.optimizers.moving_averages import assign_moving_average

Call = types.SimpleNamespace  # the arguments of `batch_norm`

_STARTS = {
    "beta": ops.zeros_initializer(),
    "gamma": ops.ones_initializer(),
    "moving_mean": ops.zeros_initializer(),
    "moving_variance": ops.ones_initializer(),
}


def _by_layer(call: Call, inputs: Tensor, scope: Any) -> Tensor:
    layer = layers.BatchNormalization(
        1 if call.data_format == "NCHW" else -1,
        call.decay,
        call.epsilon,
        call.center,
        call.scale,
        **{f"{name}_initializer": call.param_initializers[name] for name in _STARTS},
        **{f"{name}_regularizer": call.param_regularizers.get(name) for name in ("beta", "gamma")},
        **{name: getattr(call, name) for name in ("renorm", "renorm_clipping", "adjustment", "trainable", "fused")},
        renorm_momentum=call.renorm_decay,
        name=scope.name,
        _scope=scope,
        _reuse=call.reuse,
    )
    outputs = layer(inputs, training=call.is_training)
    for name in ("moving_mean", "moving_variance", "beta", "gamma"):
        collect_variable(getattr(layer, name), call.variables_collections, name)
    return outputs


def _variables(call: Call, inputs: Tensor, fused: bool) -> list[Any]:
    """Return beta, gamma and the two moving averages. The fused op needs constants in place of absent ones."""
    shape = [channel_dimension(inputs.shape, keras_format(call.data_format))]
    dtype = dtypes.float32 if fused else inputs.dtype.base_dtype

    def variable(name: str, **options: Any) -> Any:
        return parameter(
            name, shape, inputs, call.param_initializers[name], call.variables_collections, dtype=dtype, **options
        )

    found = []
    for name, wanted, neutral in (("beta", call.center, 0.0), ("gamma", call.scale, 1.0)):
        if wanted:
            # TF regularises these on the fused route only.
            found.append(
                variable(
                    name, trainable=call.trainable, regularizer=call.param_regularizers.get(name) if fused else None
                )
            )
        else:
            found.append(ops.constant(neutral, dtype, shape) if fused else None)
    with ops.variable_scope(ops.get_variable_scope()) as whole:
        whole.set_partitioner(None)
        return found + [variable(name, trainable=False) for name in ("moving_mean", "moving_variance")]


def _updating(call: Call, averages: list[Any], moments: Any, result: Any, otherwise: Any) -> Any:
    """Move the averages in training. Without `updates_collections`, return `result` once they have moved."""

    def updates() -> list[Any]:
        debias = (call.zero_debias_moving_mean, False)
        return [assign_moving_average(a, m, call.decay, zero_debias=d) for a, m, d in zip(averages, moments, debias)]

    def after_updates() -> Any:
        with control_dependencies(updates()):
            return nest.map_structure(ops.identity, result)

    if call.updates_collections is None:
        return smart_cond(call.is_training, after_updates, lambda: otherwise)
    for update in smart_cond(call.is_training, updates, lambda: averages):
        add_to_collections(call.updates_collections, update)
    return result if result is otherwise else smart_cond(call.is_training, lambda: result, lambda: otherwise)


def _fused(call: Call, inputs: Tensor) -> Tensor:
    images = inputs
    if inputs.shape.ndims == 2:
        images = ops.reshape(inputs, arranged(keras_format(call.data_format), -1, (1, 1), last_dimension(inputs.shape)))
    beta, gamma, *averages = _variables(call, images, fused=True)
    normalize = functools.partial(
        nn.fused_batch_norm, images, gamma, beta, epsilon=call.epsilon, data_format=call.data_format
    )
    outputs, *moments = smart_cond(call.is_training, normalize, lambda: normalize(*averages, is_training=False))
    if known_flag(call.is_training) is not False:
        outputs = _updating(call, averages, moments, outputs, outputs)
    outputs.set_shape(images.shape)
    return outputs if images is inputs else ops.reshape(outputs, ops.shape(inputs))


def _unfused(call: Call, inputs: Tensor) -> Tensor:
    if call.renorm or call.adjustment:
        raise ValueError(
            "renorm and adjustment exclude batch_weights, updates_collections and zero_debias_moving_mean."
        )
    rank, first = len(inputs.shape), call.data_format == "NCHW"
    moments_of = functools.partial(nn.moments, keep_dims=first)
    if call.batch_weights is not None:
        weights = ops.reshape(call.batch_weights, [-1] + [1] * (rank - 1))
        moments_of = functools.partial(nn.weighted_moments, frequency_weights=weights, keep_dims=first)
    beta, gamma, *averages = _variables(call, inputs, fused=False)
    moments = averages
    if known_flag(call.is_training) is not False:
        batch: Any = moments_of(inputs, [axis for axis in range(rank) if axis != (1 if first else rank - 1)])
        batch = [ops.reshape(moment, [-1]) if first else moment for moment in batch]
        moments = _updating(call, averages, batch, batch, averages)
    mean, variance = moments
    if first:
        view = [1, -1] + [1] * (rank - 2)
        mean, variance, beta, gamma = (None if v is None else ops.reshape(v, view) for v in (*moments, beta, gamma))
    outputs = nn.batch_normalization(inputs, mean, variance, beta, gamma, call.epsilon)
    outputs.set_shape(inputs.shape)
    return outputs


@add_arg_scope
def batch_norm(
    inputs: Any,
    decay: Any = 0.999,
    center: bool = True,
    scale: bool = False,
    epsilon: float = 0.001,
    activation_fn: Any = None,
    param_initializers: Any = None,
    param_regularizers: Any = None,
    updates_collections: Any = GraphKeys.UPDATE_OPS,
    is_training: Any = True,
    reuse: Any = None,
    variables_collections: Any = None,
    outputs_collections: Any = None,
    trainable: bool = True,
    batch_weights: Any = None,
    fused: bool | None = None,
    data_format: str = "NHWC",
    zero_debias_moving_mean: bool = False,
    scope: Any = None,
    renorm: bool = False,
    renorm_clipping: Any = None,
    renorm_decay: float = 0.99,
    adjustment: Any = None,
) -> Tensor:
    """Normalise by the batch's moments in training, and by their moving averages otherwise."""
    if data_format not in ("NHWC", "NCHW"):
        raise ValueError(f"data_format must be NHWC or NCHW, not {data_format!r}.")
    param_initializers, param_regularizers = _STARTS | (param_initializers or {}), param_regularizers or {}
    call = Call(**locals())
    inputs = ops.convert_to_tensor(inputs)
    rank = inputs.shape.ndims
    plain = updates_collections == GraphKeys.UPDATE_OPS and not zero_debias_moving_mean and batch_weights is None
    fusable = (fused is None or fused) and batch_weights is None and not renorm and adjustment is None
    if fusable and (rank == 2 or (rank == 4 and not plain)):
        with ops.variable_scope(scope, "BatchNorm", [inputs], reuse=reuse) as scope:
            return finished(_fused(call, inputs), activation_fn, outputs_collections, scope)
    with layer_scope(scope, "BatchNorm", inputs, reuse) as scope:
        outputs = _by_layer(call, inputs, scope) if plain else _unfused(call, inputs)
        return finished(outputs, activation_fn, outputs_collections, scope)
