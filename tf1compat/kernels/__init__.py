"""What each op type means, by family: shape rule, computation, derivative and traits, side by side."""

import functools
import os

from tf1compat.graph import registry

_COMMONEST_FIRST = ("core", "math", "arrays", "random", "nn", "training")


@functools.cache
def _list_kernel_modules() -> list[str]:
    """Return the modules of each family's directory in import order, so that a small program loads few."""
    root = os.path.dirname(__file__)
    others = sorted(set(os.listdir(root)) - set(_COMMONEST_FIRST))
    return [
        f"{__name__}.{family}.{file[:-3]}"
        for family in (*_COMMONEST_FIRST, *others)
        if os.path.isfile(os.path.join(root, family, "__init__.py"))
        for file in sorted(os.listdir(os.path.join(root, family)))
        if file.endswith(".py") and not file.startswith(("_", "."))
    ]


registry.module_finders.append(_list_kernel_modules)
