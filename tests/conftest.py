"""Options and fixtures that the whole suite shares."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tf1compat

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("repeatable")


def pytest_addoption(parser):
    parser.addoption(
        "--conformance-directory",
        action="append",
        default=[],
        type=Path,
        metavar="DIR",
        help="run the conformance cases under DIR too (may be repeated)",
    )


def pytest_configure(config):
    # Set before collection, so that nothing ever reads or fills the user's own compile cache.
    cache = tempfile.mkdtemp(prefix="tf1compat-cache-")
    environment = pytest.MonkeyPatch()
    environment.setenv("XDG_CACHE_HOME", cache)
    config.add_cleanup(environment.undo)
    config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))


def pytest_collection_modifyitems(config, items):
    on_gpu = [item for item in items if item.get_closest_marker("gpu")]
    if on_gpu and not tf1compat.test.gpu_device_name():
        config.hook.pytest_deselected(items=on_gpu)
        items[:] = [item for item in items if not item.get_closest_marker("gpu")]


def _required(path, remedy):
    if path and os.path.exists(path):
        return path
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI runs every test: {remedy}")
    pytest.skip(remedy)


@pytest.fixture(scope="session")
def tf115_python():
    """The path of an interpreter that has TensorFlow 1.15."""
    return _required(os.environ.get("TF115_PYTHON"), "set TF115_PYTHON to a Python with TensorFlow 1.15")


@pytest.fixture(scope="session")
def tf2_python():
    """The path of an interpreter that has today's TensorFlow."""
    return _required(os.environ.get("TF2_PYTHON"), "set TF2_PYTHON to a Python with TensorFlow 2")


@pytest.fixture(scope="session")
def fashion_mnist():
    """The folder that holds the four gzipped Fashion-MNIST files."""
    folder = os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist")
    return Path(_required(folder, "install dataset-fashion-mnist, or set FASHION_MNIST to its folder"))


@pytest.fixture(autouse=True)
def _fresh_default_graph():
    if hasattr(tf1compat, "reset_default_graph"):
        tf1compat.reset_default_graph()
