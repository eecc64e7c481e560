"""`slim.learning`: a training op, and a loop that runs it under a Supervisor."""

import logging
import time
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.contrib.training import updating
from tf1compat.contrib.training.updating import add_gradients_summaries, clip_gradient_norms, multiply_gradients
from tf1compat.graph import errors
from tf1compat.graph.defaults import get_default_graph, name_scope
from tf1compat.train.loops.session_manager import attempts
from tf1compat.train.loops.supervisor import USE_DEFAULT, Supervisor, is_default
from tf1compat.train.optimizers.training_util import get_or_create_global_step

__all__ = [
    "add_gradients_summaries",
    "clip_gradient_norms",
    "create_train_op",
    "multiply_gradients",
    "train",
    "train_step",
]

_log = logging.getLogger("tensorflow")


def create_train_op(
    total_loss: Any,
    optimizer: Any,
    global_step: Any = USE_DEFAULT,
    update_ops: Any = None,
    variables_to_train: Any = None,
    clip_gradient_norm: float = 0,
    summarize_gradients: bool = False,
    gate_gradients: int = 1,
    aggregation_method: Any = None,
    colocate_gradients_with_ops: bool = False,
    gradient_multipliers: Any = None,
    check_numerics: bool = True,
) -> Any:
    """Return the loss as a tensor that runs the update ops and the optimizer when it is computed."""

    def transform(pairs: Any) -> Any:
        if gradient_multipliers:
            with name_scope("multiply_grads"):
                pairs = multiply_gradients(pairs, gradient_multipliers)
        if clip_gradient_norm > 0:
            with name_scope("clip_grads"):
                pairs = clip_gradient_norms(pairs, clip_gradient_norm)
        return pairs

    options = summarize_gradients, gate_gradients, aggregation_method, colocate_gradients_with_ops, check_numerics
    return updating.create_train_op(
        total_loss, optimizer, global_step, update_ops, variables_to_train, transform, *options
    )


def train_step(sess: Any, train_op: Any, global_step: Any, train_step_kwargs: dict[str, Any]) -> tuple[Any, bool]:
    """Run one step, and return its loss and whether to stop."""
    started = time.time()
    loss, step = sess.run([train_op, global_step])
    seconds = time.time() - started
    logs, stops = sess.run([train_step_kwargs.get(key, []) for key in ("should_log", "should_stop")])
    if logs:
        _log.info("global step %d: loss = %.4f (%.3f sec/step)", step, loss, seconds)
    return loss, bool(stops)


def _step_conditions(step: Any, number_of_steps: int | None, log_every_n_steps: int) -> dict[str, Any]:
    with name_scope("train_step"):
        found = {"should_stop": ops.greater_equal(step, number_of_steps) if number_of_steps else ops.constant(False)}
        if log_every_n_steps > 0:
            found["should_log"] = ops.equal(ops.mod(step, log_every_n_steps), 0)
    return found


def train(
    train_op: Any,
    logdir: Any,
    train_step_fn: Callable[..., tuple[Any, bool]] = train_step,
    train_step_kwargs: Any = USE_DEFAULT,
    log_every_n_steps: int = 1,
    graph: Any = None,
    master: str = "",
    is_chief: bool = True,
    global_step: Any = None,
    number_of_steps: int | None = None,
    init_op: Any = USE_DEFAULT,
    init_feed_dict: Any = None,
    local_init_op: Any = USE_DEFAULT,
    init_fn: Any = None,
    ready_op: Any = USE_DEFAULT,
    summary_op: Any = USE_DEFAULT,
    save_summaries_secs: float = 600,
    summary_writer: Any = USE_DEFAULT,
    startup_delay_steps: int = 0,
    saver: Any = None,
    save_interval_secs: float = 600,
    sync_optimizer: Any = None,
    session_config: Any = None,
    session_wrapper: Any = None,
    trace_every_n_steps: int | None = None,
    ignore_live_threads: bool = False,
) -> Any:
    """Train up to global step `number_of_steps`, or until the input ends, and return the last loss."""
    if train_op is None:
        raise ValueError("train_op cannot be None.")
    if logdir is None and (saver is not None or not is_default(summary_op)):
        raise ValueError("A saver or a summary_op needs a logdir.")
    if number_of_steps is not None and number_of_steps <= 0:
        raise ValueError(f"number_of_steps must be positive or None, not {number_of_steps}.")
    if sync_optimizer is not None:
        raise NotImplementedError("slim's train takes no sync_optimizer: use its hook with MonitoredTrainingSession.")
    if trace_every_n_steps is not None:
        _log.warning("trace_every_n_steps has no effect: a step is one executable, with no ops to trace.")
    with (graph or get_default_graph()).as_default():
        step = get_or_create_global_step() if global_step is None else global_step
        if is_default(train_step_kwargs):
            train_step_kwargs = _step_conditions(step, number_of_steps, log_every_n_steps)
        supervisor = Supervisor(
            ready_op=ready_op,
            is_chief=is_chief,
            init_op=init_op,
            init_feed_dict=init_feed_dict,
            local_init_op=local_init_op,
            logdir=logdir,
            summary_op=summary_op,
            saver=saver or USE_DEFAULT,
            global_step=step,
            save_summaries_secs=save_summaries_secs,
            save_model_secs=save_interval_secs,
            summary_writer=summary_writer,
            init_fn=init_fn,
        )
    if summary_writer is not None:
        train_step_kwargs["summary_writer"] = supervisor.summary_writer
    loss = None
    with supervisor.managed_session(master, session_config, start_standard_services=False) as session:
        _log.info("Starting Session.")
        session = session_wrapper(session) if session_wrapper else session
        if is_chief and logdir:
            supervisor.start_standard_services(session)
        elif not is_chief:
            awaited = min(startup_delay_steps, number_of_steps or startup_delay_steps)
            next(True for _ in attempts(1) if session.run(step) >= awaited)
        supervisor.start_queue_runners(session)
        _log.info("Starting Queues.")
        try:
            while not supervisor.should_stop():
                loss, done = train_step_fn(session, train_op, step, train_step_kwargs)
                if done:
                    _log.info("Stopping Training.")
                    break
        except errors.OutOfRangeError as error:
            _log.info("Caught OutOfRangeError. Stopping Training. %s", error)
        # The thread that saves checkpoints ends first, so that the last one is the newest.
        supervisor.stop(close_summary_writer=False, ignore_live_threads=ignore_live_threads)
        if is_chief and logdir:
            _log.info("Finished training! Saving model to disk.")
            supervisor.saver.save(session, supervisor.save_path, global_step=step)
    return loss
