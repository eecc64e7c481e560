"""`.ix`, integer keys as positions, and the other keys that pandas now refuses."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_integer
from pandas.core import indexing

from tf1compat.launcher.shims.patching import Function, adapt, add_missing


def _is_positional(key: Any, axis: pd.Index) -> bool:
    """Return whether `key` holds integers while `axis` has no numeric labels."""
    if isinstance(key, slice):
        has_integers = all(bound is None or is_integer(bound) for bound in (key.start, key.stop))
    elif isinstance(key, list | np.ndarray | pd.Index | pd.Series | range):
        has_integers = np.asarray(key).dtype.kind in "iu"
    else:
        has_integers = is_integer(key)
    return has_integers and axis.get_level_values(0).inferred_type not in _NUMERIC_LABELS


_NUMERIC_LABELS = ("integer", "mixed-integer", "floating", "mixed-integer-float", "categorical", "interval", "empty")


class MixedIndexer:
    """`.ix`: integers are positions on an axis without numeric labels, and everything else is a label."""

    def __init__(self, table: pd.DataFrame | pd.Series) -> None:
        self._table = table

    def _convert_to_labels(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        labels = [axis[each] if _is_positional(each, axis) else each for each, axis in zip(keys, self._table.axes)]
        return tuple(labels) if isinstance(key, tuple) else labels[0]

    def __getitem__(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        result = self._table
        # Columns come first, so that a scalar key leaves the remaining axis at index 0.
        for axis_index, each in reversed(list(enumerate(keys))):
            indexer = result.iloc if _is_positional(each, result.axes[axis_index]) else result.loc
            result = indexer[(slice(None), each) if axis_index else each]
        return result

    def __setitem__(self, key: Any, value: Any) -> None:
        self._table.loc[self._convert_to_labels(key)] = value


def _list_if_unordered(key: Any) -> Any:
    if isinstance(key, tuple):
        return tuple(map(_list_if_unordered, key))
    return list(key) if isinstance(key, set | dict) else key


def _get_by_labels(original: Function, owner: Any, key: Any) -> Any:
    return original(owner, _list_if_unordered(key))


def _get_series_item(original: Function, series: pd.Series, key: Any) -> Any:
    if isinstance(key, tuple) and any(each is None for each in key):
        return series.to_numpy(copy=True)[key]
    if not isinstance(key, slice) and _is_positional(key, series.index):
        return series.iloc[key]
    return original(series, _list_if_unordered(key))


def _set_series_item(original: Function, series: pd.Series, key: Any, value: Any) -> None:
    if not isinstance(key, slice) and _is_positional(key, series.index):
        series.iloc[key] = value
    else:
        original(series, key, value)


def patch_pandas() -> None:
    """Restore the old kinds of key."""
    for table_type in (pd.DataFrame, pd.Series):
        add_missing(table_type, ix=property(MixedIndexer))
    adapt(pd.DataFrame, "__getitem__", _get_by_labels)
    adapt(indexing._LocIndexer, "__getitem__", _get_by_labels)
    adapt(pd.Series, "__getitem__", _get_series_item)
    adapt(pd.Series, "__setitem__", _set_series_item)
