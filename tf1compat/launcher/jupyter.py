"""A Jupyter kernel that starts with tf1compat installed. Running this module starts the kernel."""

import importlib.util
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from tf1compat.launcher.installation import install
from tf1compat.launcher.interpreters import INTERPRETER, serve_interpreters
from tf1compat.launcher.translation.loader import DIALECT_VARIABLE

_KERNELS = {
    "tf1compat": ("TensorFlow 1 (tf1compat)", {}),
    "tf1compat-python2": ("TensorFlow 1, Python 2 (tf1compat)", {DIALECT_VARIABLE: "2"}),
}


def install_kernels() -> int:
    """Register the kernels for the current user, and return the exit status."""
    if importlib.util.find_spec("ipykernel") is None:
        print(f"tf1compat: the kernel needs ipykernel: run `{INTERPRETER} -m pip install ipykernel`", file=sys.stderr)
        return 2
    from jupyter_client.kernelspec import KernelSpecManager

    command = [INTERPRETER, "-P", "-m", __name__, "-f", "{connection_file}"]
    for name, (display_name, environment) in _KERNELS.items():
        specification = {"argv": command, "display_name": display_name, "language": "python", "env": environment}
        with tempfile.TemporaryDirectory() as directory:
            Path(directory, "kernel.json").write_text(json.dumps(specification, indent=1))
            destination = KernelSpecManager().install_kernel_spec(directory, name, user=True)
        print(f'Installed the kernel "{display_name}" in {destination}')
    return 0


def _select_tensorflow_version(line: str) -> None:
    """Colab's `%tensorflow_version`."""
    if line.strip() and not line.strip().startswith("1"):
        raise ValueError(f"this kernel serves TensorFlow 1.x, not {line.strip()}")
    print("TensorFlow 1.x selected.")


def _start_kernel() -> None:
    from ipykernel.kernelapp import IPKernelApp

    application = IPKernelApp.instance()
    application.initialize()
    install()
    serve_interpreters()
    shell: Any = application.shell
    shell.register_magic_function(_select_tensorflow_version, magic_name="tensorflow_version")
    application.start()


if __name__ == "__main__":
    _start_kernel()
