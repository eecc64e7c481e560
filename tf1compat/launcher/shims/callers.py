"""Deciding whether a library was called by legacy code: the program, or a TF1-era library."""

import functools
import sys
from types import FrameType

from tf1compat.launcher.translation.origins import Origin, get_origin


@functools.lru_cache(maxsize=4096)
def _is_legacy_file(filename: str) -> bool:
    return not filename.startswith("<frozen ") and get_origin(filename) is not Origin.MODERN_LIBRARY


def is_legacy_frame(frame: FrameType | None) -> bool:
    """Return whether `frame` runs legacy code."""
    return frame is not None and _is_legacy_file(frame.f_code.co_filename)


def is_legacy_entry(package: str) -> bool:
    """Return whether the innermost caller outside `package` and tf1compat is legacy code."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in (package, "tf1compat"):
        frame = frame.f_back
    return is_legacy_frame(frame)
