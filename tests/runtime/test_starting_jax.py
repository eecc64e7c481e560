"""Starting JAX changes the environment for a moment, which threads must not do together."""

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import jax

from tf1compat.runtime.process import start_jax, state


def test_threads_that_start_jax_together_leave_the_environment_as_it_was(monkeypatch):
    start_jax()
    monkeypatch.delenv("XLA_FLAGS", raising=False)
    monkeypatch.setattr(jax, "local_devices", lambda: time.sleep(0.02))
    monkeypatch.setattr("tf1compat.runtime.process.jax", jax)
    together = threading.Barrier(3)
    monkeypatch.setattr(state, "is_jax_started", False)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: (together.wait(), start_jax()), range(3)))
    assert "XLA_FLAGS" not in os.environ
