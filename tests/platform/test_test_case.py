"""`tf.test` passes what is right and fails what is wrong."""

import collections
import unittest

import numpy as np
import pytest

import tf1compat as tf

Pair = collections.namedtuple("Pair", "a b")


def outcome(body):
    case = type("Case", (tf.test.TestCase,), {"runTest": body})()
    result = unittest.TestResult()
    case.run(result)
    assert not result.errors, result.errors[0][1]
    return result.wasSuccessful()


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("assertAllClose", ([1.0], [1 + 1e-7]), ([1.0], [[1.0]])),
        ("assertAllClose", ({"a": [1], "b": [[1], [2, 3]]}, Pair([1], [[1], [2, 3]])), ({"a": 1}, {"a": 2})),
        ("assertAllClose", ([{"a": 1}], [{"a": 1.0}]), ([[1], [2, 3]], [[1], [2, 4]])),
        ("assertAllCloseAccordingToType", (np.float16(1), 1.0005), (np.float32(1), 1.0005)),
        ("assertAllEqual", ([np.nan, 1], [np.nan, 1]), ([1, 1], 1)),
        ("assertAllEqual", ([b"a"], np.array([b"a"], object)), ([b"a"], ["a"])),
        ("assertNotAllClose", (1, 2), (1, 1)),
        ("assertAllInRange", ([0, 1], 0, 1), ([0, 1], 0, 1, True)),
        ("assertAllInSet", ([1, 1], {1, 2}), ([3], {1, 2})),
        ("assertAllLess", ([1, 2], 3), ([1, 3], 3)),
        ("assertArrayNear", ([1, 2], [1, 2.05], 0.1), ([1, 2], [1, 3], 0.1)),
        ("assertDTypeEqual", (np.int32(1), np.int32), (np.int32(1), np.int64)),
        ("assertDeviceEqual", ("/cpu:0", "/device:CPU:0"), ("/cpu:0", "/gpu:0")),
    ],
)
def test_assertion(name, right, wrong):
    assert outcome(lambda self: getattr(self, name)(*right))
    assert not outcome(lambda self: getattr(self, name)(*wrong))


def test_sessions_and_tensors():
    def body(self):
        assert tf.get_default_graph().seed == 87654321
        variable = tf.Variable(3.0)
        with self.test_session() as first:
            variable.initializer.run()
        with self.cached_session() as second:
            assert first is second
        self.assertAllEqual([variable, variable + 1], [3, 4])
        with self.session(), self.assertRaisesOpError("Variable"):
            variable.eval()
        self.assertProtoEquals("dim { size: 2 }", tf.TensorShape([2]).as_proto())

    assert outcome(body)


def test_a_checked_threads_error_fails_the_test():
    def body(self):
        thread = self.checkedThread(lambda: 1 / 0)
        thread.start()
        thread.join()

    assert not outcome(body)


def test_gradient_check_gives_the_jacobian():
    x = tf.constant([1.0, 2.0], tf.float64)
    with tf.Session():
        for jacobian in tf.test.compute_gradient(x, [2], tf.gather(x * x, [1]), [1], np.array([3.0, 4.0])):
            np.testing.assert_allclose(jacobian, [[0], [8]])
        error = tf.test.compute_gradient_error([x], [[2]], x + tf.stop_gradient(x), [2])
    assert error == pytest.approx(1)


def test_graph_defs_are_compared():
    before = tf.get_default_graph().as_graph_def()
    tf.constant(1, name="added")
    tf.test.assert_equal_graph_def(before, before)
    with pytest.raises(AssertionError, match="added"):
        tf.test.assert_equal_graph_def(tf.get_default_graph().as_graph_def(), before)


def test_dual_mode_decorator_runs_a_graph_and_then_eagerly():
    results = []

    @tf.contrib.eager.run_test_in_graph_and_eager_modes
    def body(self):
        results.append((tf.executing_eagerly(), self.evaluate(tf.constant(2) * 3)))

    assert outcome(body)
    assert results == [(False, 6), (True, 6)]


def test_version_decorators_skip_by_mode():
    test_util, calls = tf.python.framework.test_util, []
    assert outcome(test_util.run_v2_only(lambda self: calls.append("v2")))
    assert outcome(test_util.run_v1_only("uses placeholders")(lambda self: calls.append("v1")))
    assert outcome(test_util.run_deprecated_v1(lambda self: calls.append(test_util.NHWCToNCHW([1, 2, 3, 4]))))
    assert calls == ["v1", [1, 4, 2, 3]]


def test_assertions_compare_ragged_tensors_by_rows():
    assert outcome(lambda self: self.assertAllEqual(tf.ragged.constant([["a"], []]), [[b"a"], []]))
    assert outcome(lambda self: self.assertAllClose(tf.ragged.constant([[1.0], [2, 3]]), [[1 + 1e-7], [2, 3]]))
    assert not outcome(lambda self: self.assertAllEqual(tf.ragged.constant([[1], [2, 3]]), [[1, 2], [3]]))
