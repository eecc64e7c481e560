"""The entry point of eager programs."""

from collections.abc import Callable
from typing import Any

from tf1compat import app, ops


def run(main: Callable[[list[str]], Any] | None = None, argv: list[str] | None = None) -> None:
    """Enable eager mode, and then act as `tf.app.run`."""
    ops.enable_eager_execution()
    app.run(main, argv)
