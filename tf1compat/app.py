"""`tf.app`."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import absl.app

from tf1compat import flags

__all__ = ["flags", "run"]


def run(main: Callable[[list[str]], Any] | None = None, argv: list[str] | None = None) -> None:
    """Parse the flags, call `main` with the arguments that are left, and exit with its result."""
    parser = functools.partial(flags.FLAGS, known_only=True)
    absl.app.run(main or sys.modules["__main__"].main, argv, flags_parser=parser)
