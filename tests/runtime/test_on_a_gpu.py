"""What only a GPU can show. `tests/conftest.py` deselects these on a machine without one."""

import sys

import numpy as np
import pytest

import tf1compat as tf
from conformance import running
from tf1compat.runtime.policy import forced_tier

pytestmark = pytest.mark.gpu
HOST_AREAS = ("environment", "process", "python2")  # They test the launcher and the host process.
CASES = [c for c in running.find_cases([running.CASES]) if not (running.needs_data(c) or c.parent.name in HOST_AREAS)]
COMPILING_LAUNCHER = """
from tf1compat.launcher.command import main
from tf1compat.runtime.policy import forced_tier
with forced_tier("compiled"):
    main()
"""


@pytest.mark.parametrize("case", CASES, ids=running.name_of)
def test_conformance_case_passes_in_the_compiled_tier(case, monkeypatch):
    monkeypatch.setenv("JAX_PLATFORMS", "cuda,cpu")
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    assert not running.fault_of(case, [sys.executable, "-c", COMPILING_LAUNCHER])


@pytest.mark.parametrize("home", ["", "/cpu:0", "/gpu:0"])
def test_variables_stay_on_the_gpu_between_runs(home):
    with tf.device(home):
        weights = tf.Variable(tf.ones([64, 64]))
    step = tf.train.GradientDescentOptimizer(1e-3).minimize(tf.reduce_sum(tf.matmul(weights, weights)))
    with tf.Session() as session, forced_tier("compiled"):
        session.run(weights.initializer)
        for _ in range(3):
            session.run(step)
            assert {device.platform for device in session._state.variables.arrays[weights.op].devices()} == {"gpu"}


def test_float32_products_are_not_rounded_to_tf32():
    values, x = np.random.RandomState(0).rand(256, 256).astype(np.float32), tf.placeholder(tf.float32, [256, 256])
    with tf.Session() as session, forced_tier("compiled"):
        np.testing.assert_allclose(session.run(tf.matmul(x, tf.eye(256)), {x: values}), values, rtol=1e-6)
