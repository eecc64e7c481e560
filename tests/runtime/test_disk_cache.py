"""Executables are kept between sessions and processes, and a bad cache costs only time."""

import numpy as np
import pytest

import tf1compat as tf


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "tf1compat" / "executables"


@pytest.fixture
def train(plans):
    def run(scale=2.0, index=1):
        """Return how the step was compiled, after checking what it computed."""
        with tf.Graph().as_default(), tf.Session() as session:
            total, ids = tf.Variable(tf.zeros([400_000])), tf.placeholder(tf.int32, [])
            step = total.assign_add(tf.ones([400_000]) * scale * tf.gather([0.0, 1.0], ids))
            session.run(total.initializer)
            for given in (1, 1, index):
                result = session.run(step, {ids: given})
        np.testing.assert_array_equal(result, 3 * scale)
        return dict(plans[-1].compiles)

    return run


def test_an_equal_step_is_loaded_and_another_is_not(folder, train):
    assert [train(), train(), train(scale=3.0)] == [{"first": 1}, {"from the cache": 1}, {"first": 1}]
    assert {path.stat().st_mode & 0o077 for path in [folder, *folder.iterdir()]} == {0}


def test_loaded_loops_serve_ragged_batches_as_compiled_ones_do(folder, plans):
    x, weights = tf.placeholder(tf.float32, [None, None, 8]), tf.Variable(tf.eye(8))
    slope = tf.gradients(tf.scan(lambda h, row: tf.tanh(h @ weights + row), x), weights)
    for _ in range(2):
        with tf.Session() as session:
            session.run(weights.initializer)
            for length in range(260, 300):
                session.run(slope, {x: np.ones((length, 2, 8))})
    assert set(plans[-1].compiles) == {"from the cache"}
    assert not plans[-1].uncompiled


def test_a_loaded_step_still_reports_failed_checks(folder, train):
    train()
    with pytest.raises(tf.errors.InvalidArgumentError, match="5"):
        train(index=5)


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[:-1] + b"?", lambda _: b""])
def test_a_damaged_entry_is_replaced(folder, train, damage):
    train()
    (entry,) = folder.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert [train(), train()] == [{"first": 1}, {"from the cache": 1}]


def test_a_folder_that_others_can_write_is_not_used(folder, train):
    train()
    folder.chmod(0o777)
    assert train() == {"first": 1}


def test_a_cache_that_cannot_be_made_is_done_without(folder, train):
    folder.parent.write_text("a file is in the way")
    assert [train(), train()] == [{"first": 1}] * 2


def test_old_entries_make_room(folder, train, monkeypatch):
    monkeypatch.setenv("TF1COMPAT_CACHE_MB", "1")
    train()
    (folder / "old").write_bytes(bytes(1 << 20))
    train(scale=3.0)
    assert 0 < sum(path.stat().st_size for path in folder.iterdir()) <= 1 << 20


def test_a_limit_of_zero_turns_it_off(folder, train, monkeypatch):
    monkeypatch.setenv("TF1COMPAT_CACHE_MB", "0")
    train()
    assert not folder.exists()
