"""Scheduling and partitioning, as their printed results show them."""

import re

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.runtime import plan
from tf1compat.runtime.devices import Devices
from tf1compat.runtime.ir.verifier import verify_program
from tf1compat.runtime.passes.partitioning import HostPartition, format_partitions


def list_stages(fetches, fed):
    """Return the kind of each stage, with the op types that it calls."""
    stages = plan.create_plan(fetches, [], fed, Devices()).partitions
    for stage in stages:
        verify_program(stage.program if isinstance(stage, HostPartition) else stage[0].program)
    sections = re.split(r"stage \d+, ", format_partitions(stages))[1:]
    return [(section.partition(":")[0], re.findall(r"Call (\w+)", section)) for section in sections]


def build_host_op():
    x = tf.placeholder(tf.float32, [None])
    return x, tf.exp(x) + tf.py_func(np.cumsum, [-x], tf.float32)


def build_computed_shape():
    x = tf.placeholder(tf.float32, [None])
    return x, tf.range(tf.cast(tf.reduce_sum(x), tf.int32))


def test_a_host_op_splits_a_step_and_independent_work_joins_the_last_region():
    x, result = build_host_op()
    assert list_stages([result], [x]) == [
        ("top_level region", ["Neg"]),
        ("host", ["PyFunc"]),
        ("top_level region", ["Exp", "AddV2"]),
    ]


def test_a_size_that_is_computed_from_values_starts_a_new_region():
    x, result = build_computed_shape()
    stages = list_stages([result], [x])
    assert [kind for kind, _ in stages] == ["top_level region"] * 2
    assert stages[0][1][-1] == "Cast"
    assert stages[1][1] == ["Range"]


def test_a_size_that_follows_from_shapes_does_not():
    x = tf.placeholder(tf.float32, [None])
    assert len(list_stages([tf.range(tf.size(x))], [x])) == 1


@pytest.mark.parametrize("build", [build_host_op, build_computed_shape])
def test_partitioning_changes_no_result(monkeypatch, tier, build):
    x, result = build()
    partitioned = tf.Session().run(result, {x: [1, 2]})
    monkeypatch.setattr(plan, "partition_program", lambda program, *_: [HostPartition(program)])
    np.testing.assert_allclose(partitioned, tf.Session().run(result, {x: [1, 2]}), rtol=1e-6)


def test_a_dequeue_is_scheduled_after_an_enqueue_that_needs_another_dequeue():
    first, second = tf.FIFOQueue(2, tf.int32, ()), tf.FIFOQueue(2, tf.int32, ())
    result, transfer = second.dequeue(), second.enqueue(first.dequeue())
    with tf.Session(config=tf.ConfigProto(operation_timeout_in_ms=5000)) as session:
        session.run(first.enqueue(7))
        assert session.run([result, transfer])[0] == 7
