"""Default names of scopes."""

import re


def snake_case(class_name: str) -> str:
    """Return the default name of a layer or module class: `Conv2DTranspose` gives `conv2d_transpose`."""
    words = re.sub(r"(.)([A-Z][a-z0-9]+)", r"\1_\2", class_name)
    name = re.sub(r"([a-z])([A-Z])", r"\1_\2", words).lower()
    return "private" + name if name.startswith("_") else name
