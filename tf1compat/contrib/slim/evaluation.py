"""`slim.evaluation`: evaluating one checkpoint, or each new one, and writing the summaries."""

from typing import Any

from tf1compat import summary, train
from tf1compat.contrib import training
from tf1compat.train.loops.supervisor import USE_DEFAULT, is_default
from tf1compat.train.saving.checkpoint_state import checkpoints_iterator, wait_for_new_checkpoint

__all__ = ["checkpoints_iterator", "evaluate_once", "evaluation_loop", "wait_for_new_checkpoint"]


def _hooks(logdir: Any, num_evals: int, summary_op: Any, feed_dict: Any, others: Any) -> list[Any]:
    summary_op = summary.merge_all() if is_default(summary_op) else summary_op
    writing = [] if summary_op is None else [training.SummaryAtEndHook(logdir, None, summary_op, feed_dict)]
    return [training.StopAfterNEvalsHook(num_evals), *writing, *(others or ())]


def _scaffold(init_op: Any, feed_dict: Any, init_fn: Any, variables: Any) -> Any:
    return train.Scaffold(init_op, feed_dict, init_fn, saver=None if variables is None else train.Saver(variables))


def evaluate_once(
    master: str,
    checkpoint_path: Any,
    logdir: Any,
    num_evals: int = 1,
    initial_op: Any = None,
    initial_op_feed_dict: Any = None,
    eval_op: Any = None,
    eval_op_feed_dict: Any = None,
    final_op: Any = None,
    final_op_feed_dict: Any = None,
    summary_op: Any = USE_DEFAULT,
    summary_op_feed_dict: Any = None,
    variables_to_restore: Any = None,
    session_config: Any = None,
    hooks: Any = None,
) -> Any:
    """Restore a checkpoint, run `eval_op` `num_evals` times, and return the value of `final_op`."""
    hooks = _hooks(logdir, num_evals, summary_op, summary_op_feed_dict, hooks)
    scaffold = _scaffold(initial_op, initial_op_feed_dict, None, variables_to_restore)
    work = eval_op, eval_op_feed_dict, final_op, final_op_feed_dict
    return training.evaluate_once(checkpoint_path, master, scaffold, *work, hooks, session_config)


def evaluation_loop(
    master: str,
    checkpoint_dir: Any,
    logdir: Any,
    num_evals: int = 1,
    initial_op: Any = None,
    initial_op_feed_dict: Any = None,
    init_fn: Any = None,
    eval_op: Any = None,
    eval_op_feed_dict: Any = None,
    final_op: Any = None,
    final_op_feed_dict: Any = None,
    summary_op: Any = USE_DEFAULT,
    summary_op_feed_dict: Any = None,
    variables_to_restore: Any = None,
    eval_interval_secs: float = 60,
    max_number_of_evaluations: int | None = None,
    session_config: Any = None,
    timeout: float | None = None,
    timeout_fn: Any = None,
    hooks: Any = None,
) -> Any:
    """Do what `evaluate_once` does for each new checkpoint in a directory, and return the last value."""
    hooks = _hooks(logdir, num_evals, summary_op, summary_op_feed_dict, hooks)
    scaffold = _scaffold(initial_op, initial_op_feed_dict, init_fn, variables_to_restore)
    work = eval_op, eval_op_feed_dict, final_op, final_op_feed_dict
    limits = max_number_of_evaluations, timeout, timeout_fn
    return training.evaluate_repeatedly(
        checkpoint_dir, master, scaffold, *work, eval_interval_secs, hooks, session_config, *limits
    )
