"""scikit-image's former behavior."""

from types import ModuleType
from typing import Any

import numpy as np

from tf1compat.launcher.shims.patching import Function, adapt


def _interpolate_booleans(
    resize: Function, /, image: Any, output_shape: Any, order: Any = None, *args: Any, **kwargs: Any
) -> Any:
    # Masks were converted to floats, where an explicit order above 0 now raises.
    if order and getattr(image, "dtype", None) == np.bool_:
        image = image.astype(float)
    return resize(image, output_shape, order, *args, **kwargs)


def adjust_transform(module: ModuleType) -> None:
    """Let `resize` interpolate a boolean mask."""
    adapt(module, "resize", _interpolate_booleans)
