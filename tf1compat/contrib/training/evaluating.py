"""Evaluating each checkpoint that a training writes."""

import itertools
from typing import Any

from tf1compat import summary, train
from tf1compat.train.loops.evaluation import evaluator


class SummaryAtEndHook(train.SessionRunHook):
    """Writes summaries, by default all of the graph's, when the session ends."""

    def __init__(
        self, log_dir: Any = None, summary_writer: Any = None, summary_op: Any = None, feed_dict: Any = None
    ) -> None:
        if log_dir is None and summary_writer is None:
            raise ValueError("Give log_dir or summary_writer.")
        self._log_dir, self._summary_writer = log_dir, summary_writer
        self._summary_op, self._feed_dict = summary_op, feed_dict

    def begin(self) -> None:
        if self._summary_op is None:
            self._summary_op = summary.merge_all()
        self._global_step = train.get_or_create_global_step()

    def end(self, session: Any) -> None:
        if self._summary_op is not None:
            writer = self._summary_writer or summary.FileWriterCache.get(self._log_dir)
            writer.add_summary(session.run(self._summary_op, self._feed_dict), session.run(self._global_step))
            writer.flush()


def evaluate_repeatedly(
    checkpoint_dir: Any,
    master: str = "",
    scaffold: Any = None,
    eval_ops: Any = None,
    feed_dict: Any = None,
    final_ops: Any = None,
    final_ops_feed_dict: Any = None,
    eval_interval_secs: float = 60,
    hooks: Any = None,
    config: Any = None,
    max_number_of_evaluations: int | None = None,
    timeout: float | None = None,
    timeout_fn: Any = None,
) -> Any:
    """Evaluate each new checkpoint in a directory, and return the last values of `final_ops`."""
    evaluate = evaluator(master, scaffold, eval_ops, feed_dict, final_ops, final_ops_feed_dict, hooks, config)
    paths, values = train.checkpoints_iterator(checkpoint_dir, eval_interval_secs, timeout, timeout_fn), None
    for path in itertools.islice(paths, max_number_of_evaluations):
        values = evaluate(path)
    return values
