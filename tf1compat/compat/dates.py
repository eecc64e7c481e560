"""The dates by which libraries ask whether an op is old enough to use."""

import contextlib
import datetime
from collections.abc import Iterator

_horizons = [datetime.date(2019, 8, 21)]


def forward_compatible(year: int, month: int, day: int) -> bool:
    """Say whether the date lies before the horizon, which is TF 1.15's unless it was moved."""
    return datetime.date(year, month, day) < _horizons[-1]


@contextlib.contextmanager
def forward_compatibility_horizon(year: int, month: int, day: int) -> Iterator[None]:
    """Move the horizon for the length of a block."""
    _horizons.append(datetime.date(year, month, day))
    try:
        yield
    finally:
        _horizons.pop()
