"""A power failure during a save, or a signal during a restore, loses nothing."""

import os
import signal

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.formats.tensor_bundle import BundleReader


@pytest.fixture
def disk_events(monkeypatch):
    """The inodes that were synced and the names that were deleted, in order."""
    events, remove = [], os.remove

    def record_removal(path):
        remove(path)
        events.append(os.path.basename(path))

    monkeypatch.setattr(os, "fsync", lambda descriptor: events.append(os.fstat(descriptor).st_ino))
    monkeypatch.setattr(os, "remove", record_removal)
    return events


@pytest.mark.parametrize("use_manager", [False, True])
def test_a_checkpoint_is_synced_before_its_predecessor_is_deleted(tmp_path, disk_events, use_manager):
    variable = tf.Variable(1.0)
    saver = tf.train.Saver(max_to_keep=1)
    manager = tf.train.CheckpointManager(tf.train.Checkpoint(variable=variable), tmp_path, 1)
    with tf.Session() as session:
        session.run(variable.initializer)
        for step in (1, 2):
            assert not disk_events
            manager.save() if use_manager else saver.save(session, tmp_path / "ckpt", step)
    synced = disk_events[: disk_events.index("ckpt-1.index")]
    assert {path.stat().st_ino for path in (tmp_path, *tmp_path.iterdir())} <= set(synced)


@pytest.mark.parametrize("write_version", [1, 2])
def test_overwriting_a_checkpoint_syncs_the_new_data_first(tmp_path, disk_events, write_version):
    variable = tf.Variable(1.0)
    saver = tf.train.Saver(write_version=write_version)
    with tf.Session() as session:
        session.run(variable.initializer)
        for _ in range(2):
            saver.save(session, tmp_path / "model")
    data_path = tmp_path / ("model" if write_version == 1 else "model.data-00000-of-00001")
    assert disk_events[0] == data_path.stat().st_ino


def test_ctrl_c_waits_until_every_variable_is_restored(tmp_path, monkeypatch):
    variables = [tf.Variable(tf.ones([300_000])) for _ in range(2)]
    saver, read = tf.train.Saver(), BundleReader.read

    def read_after_interrupt(*arguments):
        signal.raise_signal(signal.SIGINT)
        return read(*arguments)

    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        path = saver.save(session, tmp_path / "model")
        session.run([variable.assign(np.zeros(300_000)) for variable in variables])
        monkeypatch.setattr(BundleReader, "read", read_after_interrupt)
        previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            saver.restore(session, path)
        assert signal.signal(signal.SIGINT, previous_handler) is signal.default_int_handler
        assert np.min(session.run(variables)) == 1
