"""Top-level names of what tf1compat leaves out, which programs must be able to mention."""

from typing import Any, NoReturn

from tf1compat.graph import errors


def load_op_library(library_filename: Any) -> NoReturn:
    """Refuse, with the error of a library that is missing: programs catch it and fall back on Python."""
    raise errors.NotFoundError(None, None, f"tf1compat cannot load ops written in C++ ({library_filename}).")
