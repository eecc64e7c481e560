"""Making and running a training op whose value is the loss."""

import functools
import logging
from collections.abc import Callable
from typing import Any

from tf1compat import ops, summary
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import GraphKeys, add_to_collection, control_dependencies, get_collection, name_scope
from tf1compat.ops.core.routing import with_dependencies
from tf1compat.train.loops.monitored import MonitoredTrainingSession
from tf1compat.train.loops.supervisor import USE_DEFAULT, is_default
from tf1compat.train.optimizers.training_util import get_or_create_global_step

_log = logging.getLogger("tensorflow")
Pairs = list[tuple[Any, Any]]


def _changed(gradient: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(gradient, IndexedSlices):
        return IndexedSlices(change(gradient.values), gradient.indices, gradient.dense_shape)
    return None if gradient is None else change(gradient)


def clip_gradient_norms(gradients_to_variables: Any, max_norm: Any) -> Pairs:
    """Limit the norm of each gradient on its own."""
    clip = functools.partial(ops.clip_by_norm, clip_norm=max_norm)
    return [(_changed(gradient, clip), variable) for gradient, variable in gradients_to_variables]


def clip_gradient_norms_fn(max_norm: Any) -> Callable[[Any], Pairs]:
    """Return `clip_gradient_norms` as a `transform_grads_fn`."""
    return functools.partial(clip_gradient_norms, max_norm=max_norm)


def multiply_gradients(grads_and_vars: Any, gradient_multipliers: Any) -> Pairs:
    """Scale the gradients of the variables that `gradient_multipliers` holds, themselves or by name."""
    if not isinstance(grads_and_vars, list) or not isinstance(gradient_multipliers, dict) or not gradient_multipliers:
        raise ValueError("grads_and_vars must be a list, and gradient_multipliers a dict with something in it.")
    pairs = []
    for gradient, variable in grads_and_vars:
        factor = gradient_multipliers.get(variable, gradient_multipliers.get(variable.op.name))
        if factor is not None:
            if gradient is None:
                raise ValueError(f"{variable.op.name} has a multiplier, but no gradient.")
            gradient = _changed(gradient, functools.partial(ops.multiply, y=ops.cast(factor, gradient.dtype)))
        pairs.append((gradient, variable))
    return pairs


def add_gradients_summaries(grads_and_vars: Any) -> list[Any]:
    """Add and return summaries of each gradient's values and norm."""
    added = []
    for gradient, variable in grads_and_vars:
        if gradient is None:
            _log.info("Var %s has no gradient", variable.op.name)
            continue
        values = gradient.values if isinstance(gradient, IndexedSlices) else gradient
        added.append(summary.histogram(variable.op.name + "_gradient", values))
        added.append(summary.scalar(variable.op.name + "_gradient_norm", ops.global_norm([values])))
    return added


def create_train_op(
    total_loss: Any,
    optimizer: Any,
    global_step: Any = USE_DEFAULT,
    update_ops: Any = None,
    variables_to_train: Any = None,
    transform_grads_fn: Callable[[Any], Any] | None = None,
    summarize_gradients: bool = False,
    gate_gradients: int = 1,
    aggregation_method: Any = None,
    colocate_gradients_with_ops: bool = False,
    check_numerics: bool = True,
) -> Any:
    """Return the loss as a tensor that runs the update ops and the optimizer when it is computed."""
    global_step = get_or_create_global_step() if is_default(global_step) else global_step
    collected = get_collection(GraphKeys.UPDATE_OPS)
    updates = dict.fromkeys(collected if update_ops is None else update_ops)
    if any(update not in updates for update in collected):
        _log.warning("update_ops leaves out some of the UPDATE_OPS collection.")
    if updates:
        with control_dependencies(list(updates)):
            barrier = ops.no_op("update_barrier")
        total_loss = with_dependencies([barrier], total_loss)
    pairs = optimizer.compute_gradients(
        total_loss,
        ops.trainable_variables() if variables_to_train is None else variables_to_train,
        gate_gradients=gate_gradients,
        aggregation_method=aggregation_method,
        colocate_gradients_with_ops=colocate_gradients_with_ops,
    )
    if transform_grads_fn:
        pairs = transform_grads_fn(pairs)
    if summarize_gradients:
        with name_scope("summarize_grads"):
            add_gradients_summaries(pairs)
    applied = optimizer.apply_gradients(pairs, global_step=global_step)
    with name_scope("train_op"):
        if check_numerics:
            total_loss = ops.check_numerics(total_loss, "LossTensor is inf or nan")
        train_op = with_dependencies([applied], total_loss)
    add_to_collection(GraphKeys.TRAIN_OP, train_op)
    return train_op


def train(
    train_op: Any,
    logdir: Any,
    master: str = "",
    is_chief: bool = True,
    scaffold: Any = None,
    hooks: Any = None,
    chief_only_hooks: Any = None,
    save_checkpoint_secs: float | None = 600,
    save_summaries_steps: int | None = 100,
    config: Any = None,
    max_wait_secs: float = 7200,
    run_metadata: Any = None,
) -> Any:
    """Run `train_op` in a MonitoredTrainingSession until it stops, and return its last value."""
    if logdir is None and is_chief and (save_summaries_steps or save_checkpoint_secs):
        raise ValueError("Without a logdir, save_summaries_steps and save_checkpoint_secs must be None.")
    loss = None
    with MonitoredTrainingSession(
        master,
        is_chief,
        logdir,
        scaffold,
        hooks,
        chief_only_hooks,
        save_checkpoint_secs,
        save_summaries_steps,
        config=config,
        max_wait_secs=max_wait_secs,
    ) as session:
        while not session.should_stop():
            loss = session.run(train_op, run_metadata=run_metadata)
    return loss
