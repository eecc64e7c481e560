"""`groupby` and `value_counts` as they were."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pandas.api.typing import DataFrameGroupBy, SeriesGroupBy

from tf1compat.launcher.shims.patching import Function, adapt

_NUMERIC_REDUCTIONS = "mean median prod sem std sum var"
_NUMPY_REDUCTIONS = ("max", "mean", "median", "min", "prod", "std", "sum", "var")


def _group(original: Function, table: Any, /, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("axis") in (0, "index"):
        del kwargs["axis"]
    return original(table, *args, **{"observed": False} | kwargs)


def _iterate_groups(original: Function, groups: Any) -> Iterator[tuple[Any, Any]]:
    """Yield a scalar key, not a tuple, for a list of one column."""
    if isinstance(groups.keys, list) and len(groups.keys) == 1:
        return ((key, group) for (key,), group in original(groups))
    return original(groups)


def _get_group(original: Function, groups: Any, name: Any) -> Any:
    has_one_key = isinstance(groups.keys, list) and len(groups.keys) == 1
    return original(groups, (name,) if has_one_key and not isinstance(name, tuple) else name)


def _apply(original: Function, groups: Any, func: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Pass the grouping columns to `func`, and add no group keys to results that keep the rows of their input."""
    if not callable(func):
        return original(groups, func, *args, **kwargs)
    table = groups._selected_obj
    values, is_reindexed = groups._grouper.apply_groupwise(lambda group: func(group, *args, **kwargs), table)
    has_group_keys, groups.group_keys = groups.group_keys, groups.group_keys and is_reindexed
    try:
        return groups._wrap_applied_output(table, values, is_reindexed, False)
    finally:
        groups.group_keys = has_group_keys


def _reduce_valid_columns(original: Function, groups: DataFrameGroupBy, /, *args: Any, **kwargs: Any) -> Any:
    if "numeric_only" not in kwargs and not args:
        kwargs["numeric_only"] = any(map(is_numeric_dtype, groups._obj_with_exclusions.dtypes))
    return original(groups, *args, **kwargs)


def _aggregate(original: Function, groups: Any, func: Any = None, /, *args: Any, **kwargs: Any) -> Any:
    """Take NumPy's reductions for pandas' own, which skip NaN, and whose `np.std` divides by n - 1."""

    def convert(each: Any) -> Any:
        if isinstance(each, dict):
            return {label: convert(value) for label, value in each.items()}
        if isinstance(each, list):
            return list(map(convert, each))
        return next((name for name in _NUMPY_REDUCTIONS if each is getattr(np, name)), each)

    func = convert(kwargs.pop("func", func))
    if isinstance(groups, DataFrameGroupBy) and isinstance(func, str) and func in _NUMERIC_REDUCTIONS.split():
        return _reduce_valid_columns(
            lambda groups, **options: original(groups, func, *args, **options), groups, **kwargs
        )
    return original(groups, func, *args, **kwargs)


def _select_columns(original: Function, groups: DataFrameGroupBy, key: Any) -> Any:
    return original(groups, list(key) if isinstance(key, tuple) and key not in groups.obj.columns else key)


def _count_values(original: Function, series: pd.Series, /, *args: Any, **kwargs: Any) -> pd.Series:
    """Name the counts after the column, so that `reset_index()` gives the columns "index" and that name."""
    return original(series, *args, **kwargs).rename(series.name).rename_axis(None)


def patch_pandas() -> None:
    """Restore the old keys, columns and names."""
    for table_type, groups_type in ((pd.DataFrame, DataFrameGroupBy), (pd.Series, SeriesGroupBy)):
        adapt(table_type, "groupby", _group)
        adapt(groups_type, "__iter__", _iterate_groups)
        adapt(groups_type, "get_group", _get_group)
        adapt(groups_type, "apply", _apply)
        adapt(groups_type, "agg aggregate transform", _aggregate)
    adapt(DataFrameGroupBy, _NUMERIC_REDUCTIONS, _reduce_valid_columns)
    adapt(DataFrameGroupBy, "__getitem__", _select_columns)
    adapt(pd.Series, "value_counts", _count_values)
