"""Checks that need JAX to have four CPU devices. `test_devices.py` runs this file in a process that does."""

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.runtime import devices, plan
from tf1compat.runtime.ir.printer import format_program
from tf1compat.runtime.policy import forced_tier

RANDOM = np.random.RandomState(0)
IMAGES, LABELS = RANDOM.randn(16, 6, 6, 2).astype(np.float32), RANDOM.randint(3, size=16)


def loss_of(images, labels, normalise=False):
    seeded = tf.random_normal_initializer(stddev=0.3, seed=1)
    with tf.variable_scope("net", reuse=tf.AUTO_REUSE, initializer=seeded):
        hidden = tf.layers.conv2d(images, 4, 3, use_bias=False, name="conv")
        if normalise:
            hidden = tf.nn.dropout(tf.layers.batch_normalization(hidden, training=True), rate=0.2, seed=2)
        logits = tf.layers.dense(tf.layers.flatten(tf.nn.relu(hidden)), 3, name="dense")
    return tf.losses.sparse_softmax_cross_entropy(labels, logits)


def train(towers=1, normalise=False, batch=16, home="/cpu:0"):
    """Return the variables after three steps, the devices that they are on, and the step's parts."""
    with tf.Graph().as_default(), tf.Session() as session:
        images, labels = tf.placeholder(tf.float32, [None, 6, 6, 2]), tf.placeholder(tf.int32, [None])
        optimizer, slopes = tf.train.MomentumOptimizer(0.1, 0.9), []
        for tower, part in enumerate(zip(tf.split(images, towers), tf.split(labels, towers))):
            with tf.device(lambda op, tower=tower: home if op.type == "VariableV2" else f"/cpu:{tower}"):
                slopes.append(tf.gradients(loss_of(*part, normalise), tf.trainable_variables()))
        step = optimizer.apply_gradients(zip((tf.add_n(g) / towers for g in zip(*slopes)), tf.trainable_variables()))
        session.run(tf.global_variables_initializer())
        with forced_tier("compiled"):
            for _ in range(3):
                session.run([step, tf.get_collection("update_ops")], {images: IMAGES[:batch], labels: LABELS[:batch]})
        homes = {d.id for v in tf.trainable_variables() for d in session._state.variables.arrays[v.op].devices()}
        parts = list(session._plans.values())[-1].executor.stages
        return session.run(tf.global_variables()), homes, parts


def assert_same(found, expected):
    for a, b in zip(found, expected, strict=True):
        np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(("towers", "home"), [(2, 0), (4, 0), (2, 3)])
def test_towers_run_side_by_side_and_match_one_device(towers, home):
    values, homes, parts = train(towers, home=f"/cpu:{home}")
    assert_same(values, train()[0])
    assert homes == {home}
    waves = [getattr(part, "regions", [part]) for part in parts]
    (busy,) = [wave for wave in waves if any(i.traits.is_expensive for r in wave for i in r.program.instructions)]
    executables = [record.latest_executable for region in busy for record in region.profiles.values()]
    assert {d.id for executable in executables for d in executable.argument_shardings[0].device_set} == set(
        range(towers)
    )


@pytest.mark.parametrize(("batch", "rows_per_device"), [(16, 4), (14, 14)])
def test_data_parallel_matches_one_device_with_batch_norm(monkeypatch, batch, rows_per_device):
    expected = train(normalise=True, batch=batch)[0]
    monkeypatch.setattr(devices.switches, "data_parallel", True)
    values, homes, (region,) = train(normalise=True, batch=batch)
    assert_same(values, expected)
    assert homes == {0, 1, 2, 3}
    (record,) = region.profiles.values()
    assert record.latest_executable.argument_shardings[-1].shard_shape((batch,)) == (rows_per_device,)


def test_placement_is_printed_and_changes_no_result(monkeypatch):
    x = tf.placeholder(tf.float32, [2])
    with tf.device("/cpu:1"):
        square = tf.square(x)
    result = -square
    listing = format_program(plan.create_plan([result], [], [x], devices.Devices()).program)
    assert "%1 = Call Square(%0) on cpu:1" in listing
    assert "%2 = Call Neg(%1) after #0 on cpu:1" in listing
    with forced_tier("compiled"):
        assert tf.Session().run(result, {x: [1, 2]}).tolist() == [-1, -4]
        monkeypatch.setattr(plan, "assign_devices", lambda program, _: program)
        assert tf.Session().run(result, {x: [1, 2]}).tolist() == [-1, -4]


def test_a_loop_and_a_host_op_between_devices():
    x = tf.placeholder(tf.float32, [2])
    with tf.device("/cpu:1"):
        doubled = tf.while_loop(lambda i, _: i < 3, lambda i, v: (i + 1, v * 2), (0, x))[1]
    with tf.device("/cpu:2"):
        result = tf.py_func(np.cumsum, [doubled + 1], tf.float32) * doubled
    with forced_tier("compiled"):
        assert tf.Session().run(result, {x: [1, 2]}).tolist() == [72, 416]
    assert len(tf.Session().list_devices()) == 4
