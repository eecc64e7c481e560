"""`optimize_loss`: a whole training step from a loss and a few settings."""

import functools
from typing import Any

from tf1compat import ops, summary, train
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import GraphKeys, get_collection
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.core.routing import with_dependencies

OPTIMIZER_CLS_NAMES = {
    "Adagrad": train.AdagradOptimizer,
    "Adam": train.AdamOptimizer,
    "Ftrl": train.FtrlOptimizer,
    "Momentum": functools.partial(train.MomentumOptimizer, momentum=0.9),
    "RMSProp": train.RMSPropOptimizer,
    "SGD": train.GradientDescentOptimizer,
}
OPTIMIZER_SUMMARIES = ["learning_rate", "loss", "gradients", "gradient_norm", "global_gradient_norm"]


def _rate_tensor(learning_rate: Any) -> Any:
    if learning_rate is None or (isinstance(learning_rate, Tensor | ops.Variable) and learning_rate.shape.ndims == 0):
        return learning_rate
    if not isinstance(learning_rate, float) or learning_rate < 0:
        raise ValueError(f"learning_rate must be a scalar tensor or a float, not negative: {learning_rate!r}.")
    return ops.get_variable("learning_rate", [], trainable=False, initializer=ops.constant_initializer(learning_rate))


def _optimizer_from(given: Any, rate: Any) -> Any:
    if isinstance(given, train.Optimizer):
        return given
    if isinstance(given, type) and not issubclass(given, train.Optimizer):
        raise ValueError(f"optimizer must be a subclass of tf.train.Optimizer, not {given.__name__}.")
    if isinstance(given, str | type):
        if rate is None:
            raise ValueError(f"The optimizer {given} needs a learning_rate.")
        if isinstance(given, str) and given not in OPTIMIZER_CLS_NAMES:
            raise ValueError(f"The optimizer's name must be one of {', '.join(OPTIMIZER_CLS_NAMES)}, not {given}.")
        maker: Any = OPTIMIZER_CLS_NAMES[given] if isinstance(given, str) else given
        made = maker(learning_rate=rate)
    else:
        made = callable(given) and (given() if rate is None else given(rate))
    if not isinstance(made, train.Optimizer):
        raise ValueError(f"{given!r} is not an Optimizer, nor the name of one, nor a function that returns one.")
    return made


def _values(grad: Any) -> Any:
    return grad.values if isinstance(grad, IndexedSlices) else grad


def _noisy(grad: Any, scale: Any) -> Any:
    shape = grad.dense_shape if isinstance(grad, IndexedSlices) else grad.get_shape()
    return ops.truncated_normal(shape) * scale + grad


def _multiplied(grad: Any, factor: Any) -> Any:
    values = _values(grad) * ops.cast(factor, grad.dtype)
    return IndexedSlices(values, grad.indices, grad.dense_shape) if isinstance(grad, IndexedSlices) else values


def _clipped(pairs: list[Any], clip_gradients: Any) -> list[Any]:
    if callable(clip_gradients):
        return list(clip_gradients(pairs))
    if not isinstance(clip_gradients, float):
        raise ValueError(f"clip_gradients must be a float or a function, not {type(clip_gradients).__name__}.")
    grads, variables = zip(*pairs)
    return list(zip(ops.clip_by_global_norm(grads, clip_gradients)[0], variables))


def optimize_loss(
    loss: Any,
    global_step: Any,
    learning_rate: Any,
    optimizer: Any,
    gradient_noise_scale: Any = None,
    gradient_multipliers: Any = None,
    clip_gradients: Any = None,
    learning_rate_decay_fn: Any = None,
    update_ops: Any = None,
    variables: Any = None,
    name: str | None = None,
    summaries: Any = None,
    colocate_gradients_with_ops: bool = False,
    increment_global_step: bool = True,
) -> Tensor:
    """Return the loss, as a tensor that also runs the update ops and takes one step of the optimizer."""
    loss = ops.convert_to_tensor(loss)
    if loss.shape.ndims:
        raise ValueError(f"The loss must be a scalar, but has shape {loss.shape}.")
    if global_step is None:
        global_step = train.get_global_step()
    else:
        train.assert_global_step(global_step)
    wanted = {"loss", "learning_rate", "global_gradient_norm"} if summaries is None else set(summaries)
    if unknown := sorted(wanted.difference(OPTIMIZER_SUMMARIES)):
        raise ValueError(f"summaries may be any of {OPTIMIZER_SUMMARIES}, not {unknown}.")
    with_norms = wanted & {"global_gradient_norm", "gradient_norm"}
    with ops.variable_scope(name, "OptimizeLoss", [loss, global_step]):
        if update_ops := list(get_collection(GraphKeys.UPDATE_OPS) if update_ops is None else update_ops):
            loss = with_dependencies(update_ops, loss)
        rate = _rate_tensor(learning_rate)
        if rate is not None and learning_rate_decay_fn is not None:
            if global_step is None:
                raise ValueError("learning_rate_decay_fn needs a global_step.")
            rate = learning_rate_decay_fn(rate, global_step)
            if "learning_rate" in wanted:
                summary.scalar("learning_rate", rate)
        optimizer = _optimizer_from(optimizer, rate)
        pairs = optimizer.compute_gradients(loss, variables, colocate_gradients_with_ops=colocate_gradients_with_ops)
        for index, (grad, var) in enumerate(pairs):
            if grad is not None and gradient_noise_scale is not None:
                grad = _noisy(grad, gradient_noise_scale)
            for key in (var, var.name):
                if grad is not None and key in (gradient_multipliers or ()):
                    grad = _multiplied(grad, gradient_multipliers[key])
                    break
            pairs[index] = grad, var
        if with_norms:
            summary.scalar("global_norm/gradient_norm", ops.global_norm([grad for grad, _ in pairs]))
        if clip_gradients is not None:
            pairs = _clipped(pairs, clip_gradients)
        if "loss" in wanted:
            summary.scalar("loss", loss)
        for grad, var in pairs:
            label = var.name.replace(":", "_")
            if grad is not None and "gradients" in wanted:
                summary.histogram(f"gradients/{label}", _values(grad))
            if grad is not None and "gradient_norm" in wanted:
                summary.scalar(f"gradient_norm/{label}", ops.global_norm([grad]))
        if clip_gradients is not None and with_norms:
            summary.scalar("global_norm/clipped_gradient_norm", ops.global_norm([grad for grad, _ in pairs]))
        step = optimizer.apply_gradients(pairs, global_step if increment_global_step else None, name="train")
        return with_dependencies([step], loss)


def adaptive_clipping_fn(
    std_factor: float = 2.0,
    decay: float = 0.95,
    static_max_norm: Any = None,
    global_step: Any = None,
    report_summary: bool = False,
    epsilon: float = 1e-8,
    name: str | None = None,
) -> Any:
    """Return a `clip_gradients` function that scales gradients of an unusually large norm down to the usual one."""

    def clip(grads_and_vars: Any) -> list[tuple[Any, Any]]:
        pairs = list(grads_and_vars)
        norm = ops.global_norm([gradient for gradient, _ in pairs])
        kept: Any = decay
        if global_step is not None:
            steps = ops.to_float(global_step)
            kept = ops.minimum(decay, steps / (steps + 1))
        with ops.variable_scope(name, "AdaptiveMaxNorm", [norm]):
            size, moments = ops.log(norm + epsilon), []
            for label, value in (("mean", size), ("sq_mean", size * size)):
                average = ops.get_variable(label, [], norm.dtype, ops.zeros_initializer(), trainable=False)
                moments.append(ops.assign_sub(average, (average - value) * (1 - kept)))
            mean, square = moments
            limit = ops.exp(mean + std_factor * ops.sqrt(ops.maximum(square - mean * mean, epsilon)))
        if report_summary:
            summary.scalar("global_norm/adaptive_max_gradient_norm", limit)
        factor = ops.where(norm < limit, ops.ones_like(norm), ops.exp(mean) / norm)
        if static_max_norm is not None:
            factor = ops.minimum(factor, static_max_norm / norm)
        return [
            (gradient if gradient is None else _multiplied(gradient, factor), variable) for gradient, variable in pairs
        ]

    return clip
