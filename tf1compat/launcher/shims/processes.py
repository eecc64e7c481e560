"""`multiprocessing` as TF1 programs expect it: workers are forked, and otherwise install tf1compat."""

import sys
import warnings
from collections.abc import Callable
from types import ModuleType


def fork_by_default(multiprocessing: ModuleType) -> None:
    """Make fork the default start method on Linux again. `set_start_method` still overrides it."""
    if sys.platform == "linux":
        multiprocessing.context._default_context._default_context = multiprocessing.get_context("fork")
        # The runtime does not use JAX's threads in a forked child.
        warnings.filterwarnings("ignore", r"os\.fork\(\) was called", RuntimeWarning)


class _Installer:
    """Calls `install()` in the process that unpickles it."""

    def __reduce__(self) -> tuple[Callable[[], None], tuple[()]]:
        from tf1compat.launcher.installation import install

        return install, ()


def install_in_children(spawn: ModuleType) -> None:
    """Have a spawned child install tf1compat. It unpickles this data before it imports the program."""
    prepare = spawn.get_preparation_data
    vars(spawn)["get_preparation_data"] = lambda name: prepare(name) | {"tf1compat": _Installer()}


def preload_nothing(forkserver: ModuleType) -> None:
    """Keep the fork server, which has not installed tf1compat, from importing the program."""
    forkserver.set_forkserver_preload([])
