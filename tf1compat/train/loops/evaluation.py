"""One evaluation of a checkpoint: what Estimators, slim and `contrib.training` share."""

import logging
import time
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys, get_collection
from tf1compat.train.loops.control_hooks import FinalOpsHook
from tf1compat.train.loops.hook_protocol import SessionRunContext, SessionRunHook, SessionRunValues
from tf1compat.train.loops.monitored import MonitoredSession
from tf1compat.train.loops.scaffolding import ChiefSessionCreator

_log = logging.getLogger("tensorflow")


def get_or_create_eval_step() -> Any:
    """Return the local variable that counts the batches of an evaluation."""
    found = get_collection(GraphKeys.EVAL_STEP)
    if len(found) > 1:
        raise ValueError("The EVAL_STEP collection holds more than one tensor.")
    if found:
        return found[0]
    collections = [GraphKeys.LOCAL_VARIABLES, GraphKeys.EVAL_STEP]
    return ops.get_variable(
        "eval_step", [], dtypes.int64, ops.zeros_initializer(), trainable=False, collections=collections
    )


class StopAfterNEvalsHook(SessionRunHook):
    """Stops an evaluation after `num_evals` batches, and logs its progress."""

    def __init__(self, num_evals: int | None, log_progress: bool = True) -> None:
        self._num_evals, self._log_progress = num_evals, log_progress

    def after_create_session(self, session: Any, coord: Any) -> None:
        self._done = 0

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        self._done += 1
        total = self._num_evals
        if total is not None and self._done >= total:
            run_context.request_stop()
        period = 1 if total is None or total < 20 else total // 10
        if self._log_progress and (run_context.stop_requested or self._done % period == 0):
            _log.info("Evaluation [%s]", self._done if total is None else f"{self._done}/{total:.0f}")


def evaluate_once(
    checkpoint_path: Any,
    master: str = "",
    scaffold: Any = None,
    eval_ops: Any = None,
    feed_dict: Any = None,
    final_ops: Any = None,
    final_ops_feed_dict: Any = None,
    hooks: Any = None,
    config: Any = None,
) -> Any:
    """Restore a checkpoint, run `eval_ops` until a hook or the input stops them, and return `final_ops`' values."""
    return evaluator(master, scaffold, eval_ops, feed_dict, final_ops, final_ops_feed_dict, hooks, config)(
        checkpoint_path
    )


def evaluator(
    master: str,
    scaffold: Any,
    eval_ops: Any,
    feed_dict: Any,
    final_ops: Any,
    final_ops_feed_dict: Any,
    hooks: Any,
    config: Any,
) -> Any:
    """Add the nodes that `evaluate_once` needs, and return a function that evaluates a checkpoint with them."""
    count = ops.assign_add(get_or_create_eval_step(), 1).op
    final = FinalOpsHook(final_ops, final_ops_feed_dict)

    def evaluate(checkpoint_path: Any) -> Any:
        _log.info("Starting evaluation at %s", time.strftime("%Y-%m-%dT%H:%M:%SZ"))
        creator = ChiefSessionCreator(scaffold, master, config, checkpoint_filename_with_path=checkpoint_path)
        with MonitoredSession(creator, [*(hooks or ()), final]) as session:
            while eval_ops is not None and not session.should_stop():
                session.run([eval_ops, count], feed_dict)
        _log.info("Finished evaluation at %s", time.strftime("%Y-%m-%d-%H:%M:%S"))
        return final.final_ops_values

    return evaluate
