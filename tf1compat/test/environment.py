"""What a test asks of its surroundings: devices, a temporary folder, a cluster, and a way to run."""

import atexit
import contextlib
import functools
import os
import shutil
import socket
import tempfile
from typing import Any, Self

import tf1compat
from tf1compat.runtime.devices import list_local_devices

tf: Any = tf1compat


def main(argv: list[str] | None = None) -> None:
    """Run the tests of the main module, and exit."""
    from absl.testing import absltest

    absltest.main(argv=argv)


@functools.cache
def get_temp_dir() -> str:
    """Return a folder that is deleted when the process ends."""
    folder = tempfile.mkdtemp(dir=os.environ.get("TEST_TMPDIR"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def gpu_device_name() -> str:
    """Return the name of the first GPU, or an empty string."""
    return next((device.name for device in list_local_devices() if device.device_type == "GPU"), "")


def _backend_version() -> str:
    import jax

    return jax.local_devices()[0].client.platform_version.lower()


def is_built_with_cuda() -> bool:
    """Say whether JAX runs on CUDA."""
    return "cuda" in _backend_version()


def is_built_with_rocm() -> bool:
    """Say whether JAX runs on ROCm."""
    return "rocm" in _backend_version()


def is_built_with_gpu_support() -> bool:
    """Say whether JAX runs on either."""
    return is_built_with_cuda() or is_built_with_rocm()


def is_gpu_available(cuda_only: bool = False, min_cuda_compute_capability: Any = None) -> bool:
    """Say whether there is a GPU, and one of at least that (major, minor) capability."""
    if not gpu_device_name() or (cuda_only and not is_built_with_cuda()):
        return False
    import jax

    capabilities = (tuple(map(int, gpu.compute_capability.split("."))) for gpu in jax.local_devices())
    return not min_cuda_compute_capability or max(capabilities) >= tuple(min_cuda_compute_capability)


def create_local_cluster(
    num_workers: int, num_ps: int, protocol: str = "grpc", worker_config: Any = None, ps_config: Any = None
) -> tuple[list[Any], list[Any]]:
    """Start workers and parameter servers in this process, and return the two lists."""
    with contextlib.ExitStack() as stack:  # all are held at once, so that the ports differ
        free = [stack.enter_context(socket.create_server(("localhost", 0))) for _ in range(num_workers + num_ps)]
        addresses = [f"localhost:{listener.getsockname()[1]}" for listener in free]
    jobs = {"worker": addresses[:num_workers], "ps": addresses[num_workers:]}
    cluster = tf.train.ClusterSpec({job: tasks for job, tasks in jobs.items() if tasks})
    workers, servers = (
        [tf.train.Server(cluster, job, task, protocol, config) for task in range(len(jobs[job]))]
        for job, config in (("worker", worker_config), ("ps", ps_config))
    )
    return workers, servers


class StubOutForTesting:
    """Replaces attributes, and puts them back."""

    def __init__(self) -> None:
        self._patches = contextlib.ExitStack()

    def Set(self, parent: Any, child_name: str, new_child: Any) -> None:
        """Replace an attribute."""
        self._patches.enter_context(tf.test.mock.patch.object(parent, child_name, new_child))

    def CleanUp(self) -> None:
        """Put back all that was replaced."""
        self._patches.close()

    SmartSet = Set
    UnsetAll = SmartUnsetAll = CleanUp

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.CleanUp()
