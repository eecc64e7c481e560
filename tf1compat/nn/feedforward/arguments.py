"""Reads the arguments that `tf.nn`'s functions accept in several spellings."""

from collections.abc import Iterable
from typing import Any


def either(**spellings: Any) -> Any:
    """Return the one of an argument's spellings that was given, or None."""
    given = [value for value in spellings.values() if value is not None]
    if len(given) > 1:
        raise ValueError(f"Give only one of: {', '.join(spellings)}")
    return given[0] if given else None


def per_axis(value: Any, rank: int, data_format: str, label: str) -> list[Any]:
    """Return an entry for each axis, from one number, one per spatial axis, or all of them."""
    entries = list(value) if isinstance(value, Iterable) else [1 if value is None else value]
    if len(entries) == rank + 2:
        return entries
    if len(entries) not in (1, rank):
        raise ValueError(f"{label} should have 1, {rank} or {rank + 2} entries, but has {len(entries)}")
    entries *= rank // len(entries)
    return [1, 1, *entries] if data_format.startswith("NC") else [1, *entries, 1]


def spatial_rank(x: Any) -> int:
    """Return the number of axes between batch and channels, which must be 1, 2 or 3."""
    rank = x.shape.rank if hasattr(x.shape, "rank") else len(x.shape)
    if rank is None or not 3 <= rank <= 5:
        raise ValueError(f"The input must be known to have rank 3, 4 or 5, but has shape {x.shape}")
    return rank - 2
