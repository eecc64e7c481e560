"""Deprecation helpers. No deprecation warning is logged, so the marking decorators return their function."""

import contextlib
from collections.abc import Callable

from tf1compat.internals.util.tf_export import tf_export as deprecated_endpoints

silence = contextlib.nullcontext
_PRINT_DEPRECATION_WARNINGS = False


def deprecated_argument_lookup[T](new_name: str, new_value: T, old_name: str, old_value: T) -> T:
    """Return whichever spelling of an argument was given."""
    if old_value is not None and new_value is not None:
        raise ValueError(f"give '{new_name}' or '{old_name}', not both")
    return new_value if old_value is None else old_value


def deprecated_alias[F: Callable[..., object]](
    deprecated_name: str, name: str, func_or_class: F, warn_once: bool = True
) -> F:
    """Return `func_or_class`, to be exported under its old name."""
    return func_or_class


def rewrite_argument_docstring(old_doc: str, old_argument: str, new_argument: str) -> str:
    """Rename an argument in a docstring."""
    return old_doc.replace(f"`{old_argument}`", f"`{new_argument}`").replace(f"{old_argument}:", f"{new_argument}:")
