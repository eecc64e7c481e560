"""What the standard hooks log and write, and how long a worker waits."""

import json
import logging

import pytest

import tf1compat as tf


def test_training_writes_logs_summaries_and_timelines_at_their_intervals(tmp_path, caplog):
    w = tf.Variable(8.0)
    loss = tf.identity(w * w, "loss")
    tf.summary.scalar("one", 1)
    step = tf.contrib.training.create_train_op(loss, tf.train.GradientDescentOptimizer(0.25))
    hooks = [
        tf.train.StopAtStepHook(5),
        tf.train.LoggingTensorHook(["loss"], 2),
        tf.train.ProfilerHook(3, None, tmp_path),
    ]
    with caplog.at_level(logging.INFO, "tensorflow"):
        assert tf.contrib.training.train(step, str(tmp_path), hooks=hooks, save_summaries_steps=2) == 0.25
    assert [line.split()[2] for line in caplog.messages if line.startswith("loss = ")] == ["64.0", "4.0", "0.25"]
    events = tf.train.summary_iterator(*tf.gfile.Glob(f"{tmp_path}/events.*"))
    assert [event.step for event in events if event.summary.value] == [1, 3, 5]
    assert json.loads((tmp_path / "timeline-4.json").read_text())["traceEvents"][0]["dur"] > 0
    last = tf.contrib.slim.evaluation.evaluation_loop(
        "", str(tmp_path), str(tmp_path / "eval"), final_op=w, max_number_of_evaluations=1
    )
    assert last == 0.25


def test_a_worker_without_a_chief_names_what_it_waited_for():
    tf.Variable(0, name="awaited")
    with pytest.raises(tf.errors.DeadlineExceededError, match="awaited"):
        tf.train.MonitoredTrainingSession(is_chief=False, max_wait_secs=0.1)
