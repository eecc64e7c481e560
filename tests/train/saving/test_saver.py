"""What a Saver promises beyond TF's: failures change nothing, and large restores need no second copy."""

import os
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.runtime.policy import forced_tier
from tf1compat.train.saving.saveables import SaveableObject, SaveSpec


@pytest.fixture
def prefix(tmp_path):
    return str(tmp_path / "model")


def save_ones(prefix, **shapes):
    with tf.Graph().as_default(), tf.Session() as sess:
        for name, shape in shapes.items():
            tf.Variable(tf.ones(shape), name=name).initializer.run()
        tf.train.Saver().save(sess, prefix)


def zeros(sess, **shapes):
    variables = [tf.Variable(tf.zeros(shape), name=name) for name, shape in shapes.items()]
    sess.run(tf.global_variables_initializer())
    return variables


@pytest.mark.parametrize("reshape", [False, True])
@pytest.mark.parametrize("size", [3, 300_000])
def test_a_damaged_file_changes_no_variable(prefix, size, reshape):
    save_ones(prefix, a=[size], b=[size])
    with open(prefix + ".data-00000-of-00001", "r+b") as file:
        file.seek(-1, os.SEEK_END)
        file.write(b"\x01")
    with tf.Session() as sess:
        variables = zeros(sess, a=[size], b=[size])
        with pytest.raises(tf.errors.DataLossError, match="tensor 'b'"):
            tf.train.Saver(reshape=reshape).restore(sess, prefix)
        assert not np.any(sess.run(variables))


@pytest.mark.parametrize(
    ("others", "error", "text"),
    [
        ({"b": [3]}, tf.errors.InvalidArgumentError, r"'b' has shape \(3,\), but 'b' has shape \(2,\)"),
        ({"c": [2]}, tf.errors.NotFoundError, "Key c not found"),
        ({"c": [2], "d": [2]}, tf.errors.NotFoundError, r"Key c not found.*\['d'\]"),
    ],
)
def test_a_mismatch_names_the_variable_and_changes_none(prefix, others, error, text):
    save_ones(prefix, a=[2], b=[2])
    with tf.Session() as sess:
        variables = zeros(sess, a=[2], **others)
        with pytest.raises(error, match=text):
            tf.train.Saver().restore(sess, prefix)
        assert not sess.run(variables[0]).any()


def test_saving_and_restoring_take_less_memory_than_one_variable(prefix):
    save_ones(prefix, warm_up=[1])
    tracemalloc.start()
    with tf.Session() as sess:
        variables = zeros(sess, a=[2_000_000], b=[2_000_000], c=[2_000_000])
        saver = tf.train.Saver()
        sess.run([variable.assign_add(tf.ones([2_000_000])).op for variable in variables])
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        saver.restore(sess, saver.save(sess, prefix))
        extra = tracemalloc.get_traced_memory()[1] - before
        tracemalloc.stop()
        assert extra < 2_000_000
        assert np.all(sess.run(variables))


def test_a_compiled_step_sees_restored_values(prefix):
    variable = tf.Variable(tf.zeros([300_000]))
    step, saver = tf.reduce_max(variable.assign_add(tf.ones([300_000]))), tf.train.Saver()
    with tf.Session() as sess, forced_tier("compiled"):
        sess.run(variable.initializer)
        sess.run(step)
        saver.save(sess, prefix)
        assert [sess.run(step), sess.run(step)] == [2, 3]
        saver.restore(sess, prefix)
        assert sess.run(step) == 2


def test_the_restore_node_runs_by_name(prefix):
    save_ones(prefix, a=[2])
    with tf.Session() as sess:
        (variable,) = zeros(sess, a=[2])
        tf.train.Saver()
        sess.run("save/restore_all", {"save/Const:0": prefix})
        assert sess.run(variable).tolist() == [1, 1]


def test_a_saveable_object_takes_part(prefix):
    class Halved(SaveableObject):
        def restore(self, restored_tensors, restored_shapes):
            return self.op.assign(restored_tensors[0] * 2)

    variable = tf.Variable(6.0, collections=[])
    tf.add_to_collection(tf.GraphKeys.SAVEABLE_OBJECTS, Halved(variable, [SaveSpec(variable / 2, "", "half")], "half"))
    with tf.Session() as sess:
        sess.run(variable.initializer)
        tf.train.Saver().save(sess, prefix)
    with tf.Session() as sess:
        tf.train.Saver().restore(sess, prefix)
        assert (tf.train.load_variable(prefix, "half"), sess.run(variable)) == (3, 6)


def test_one_checkpoint_is_kept_for_each_period(prefix, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    with tf.Session() as sess:
        zeros(sess, a=[1])
        saver = tf.train.Saver(max_to_keep=1, keep_checkpoint_every_n_hours=1)
        for step in range(1, 7):
            now += 1500
            saver.save(sess, prefix, step)
    assert [step for step in range(7) if tf.train.checkpoint_exists(f"{prefix}-{step}")] == [3, 5, 6]


def test_paths_may_hold_pattern_characters_and_be_path_objects(tmp_path):
    folder = tmp_path / "lr=[0.1]*é"
    with tf.Session() as sess:
        zeros(sess, a=[1])
        saver = tf.train.Saver(max_to_keep=1, sharded=True)
        for step in (1, 2):
            saver.save(sess, folder / "m", step, write_meta_graph=False)
        saver.restore(sess, tf.train.latest_checkpoint(folder))
    assert sorted(os.listdir(folder)) == ["checkpoint", "m-2.data-00000-of-00001", "m-2.index"]


def test_a_state_file_saved_on_windows_reads(prefix, tmp_path):
    save_ones(prefix, a=[1])
    (tmp_path / "checkpoint").write_bytes(b'\xef\xbb\xbfmodel_checkpoint_path: "model"\r\n\r\n')
    assert tf.train.latest_checkpoint(tmp_path) == prefix


def test_kills_lose_no_checkpoint(tmp_path):
    program = [sys.executable, Path(__file__).with_name("kill_saves.py"), tmp_path, "24"]
    environment = os.environ | {"PYTHONPATH": str(Path(tf.__file__).parents[1])}
    done = subprocess.run(program, capture_output=True, text=True, env=environment)
    assert done.stdout.endswith("survived 24\n"), done.stderr
