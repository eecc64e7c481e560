"""Strategies run one replica."""

import pytest

import tf1compat as tf


def test_contexts_follow_scope_replica_function_and_merge_call():
    strategy = tf.distribute.OneDeviceStrategy("/cpu:0")

    def run_replica():
        return tf.distribute.get_replica_context().merge_call(lambda _: tf.distribute.in_cross_replica_context())

    with strategy.scope():
        assert (tf.distribute.get_strategy(), tf.distribute.get_replica_context()) == (strategy, None)
        assert strategy.experimental_run_v2(run_replica)
        mean = strategy.reduce("mean", tf.constant([1.0, 3.0]), axis=0)
    assert not tf.distribute.has_strategy()
    assert (mean.device, tf.Session().run(mean)) == ("/device:CPU:0", 2)


def test_several_devices_are_refused():
    with pytest.raises(NotImplementedError, match="2 devices"):
        tf.contrib.distribute.MirroredStrategy(num_gpus=2)
