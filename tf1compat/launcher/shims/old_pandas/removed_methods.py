"""Methods and functions that pandas removed."""

import datetime
import functools
from typing import Any

import numpy as np
import pandas as pd
from pandas.core.indexes.accessors import DatetimeProperties

from tf1compat.launcher.shims.patching import add_missing


def as_matrix(table: pd.DataFrame | pd.Series, columns: Any = None) -> np.ndarray:
    """Return the values of a frame or a series."""
    return (table if columns is None else table[list(columns)]).to_numpy(copy=True)


def append_rows(frame: pd.DataFrame, other: Any, ignore_index: bool = False, **options: Any) -> pd.DataFrame:
    """Return `frame` with a row, a frame, or a list of either appended."""
    parts = other if isinstance(other, list) else [other]
    if not all(isinstance(part, pd.DataFrame) for part in parts):
        parts = [pd.DataFrame(parts).infer_objects()]
    result = pd.concat([frame, *parts], ignore_index=ignore_index, **options)
    # The object dtype of a frame without rows did not affect the result.
    return result.infer_objects() if frame.empty else result


def append_values(series: pd.Series, to_append: Any, ignore_index: bool = False, **options: Any) -> pd.Series:
    """Return `series` with a series, or a list of them, appended."""
    parts = to_append if isinstance(to_append, list | tuple) else [to_append]
    result = pd.concat([series, *parts], ignore_index=ignore_index, **options)
    return result.infer_objects() if series.empty else result


def get_value(table: pd.DataFrame | pd.Series, *labels: Any, takeable: bool = False) -> Any:
    """Return one element by label, or by position if `takeable`."""
    return (table.iat if takeable else table.at)[labels if table.ndim == 2 else labels[0]]


def set_value[Table: (pd.DataFrame, pd.Series)](table: Table, *labels_and_value: Any, takeable: bool = False) -> Table:
    """Set one element in place, and return `table`."""
    *labels, value = labels_and_value
    (table.iat if takeable else table.at)[tuple(labels) if table.ndim == 2 else labels[0]] = value
    return table


def read_indexed_csv(path: Any, **options: Any) -> pd.DataFrame:
    """`DataFrame.from_csv`: the first column is the index, and may hold dates."""
    return pd.read_csv(path, **{"index_col": 0, "parse_dates": True} | options)


def lookup(frame: pd.DataFrame, row_labels: Any, col_labels: Any) -> np.ndarray:
    """Return the element at each pair of labels."""
    return np.array([frame.at[row, column] for row, column in zip(row_labels, col_labels, strict=True)])


def _reduce_windows(reduction: str, table: Any, window: int, min_periods: int | None = None, **options: Any) -> Any:
    is_array = not isinstance(table, pd.DataFrame | pd.Series)
    windows = (pd.Series(table) if is_array else table).rolling(window, min_periods, **options)
    result = getattr(windows, reduction)()
    return result.to_numpy(copy=True) if is_array else result


def patch_pandas() -> None:
    """Add the removed names."""
    for table_type in (pd.DataFrame, pd.Series):
        add_missing(table_type, as_matrix=as_matrix, get_values=as_matrix, get_value=get_value, set_value=set_value)
        add_missing(table_type, iteritems=table_type.items, pad=table_type.ffill, backfill=table_type.bfill)
        add_missing(table_type, mad=lambda table: (table - table.mean()).abs().mean())
    add_missing(
        pd.DataFrame,
        append=append_rows,
        applymap=pd.DataFrame.map,
        from_csv=staticmethod(read_indexed_csv),
        lookup=lookup,
        reindex_axis=lambda frame, labels, axis=0, **options: frame.reindex(labels, axis=axis, **options),
        swapaxes=lambda frame, first, second: frame.copy() if first == second else frame.T.copy(),
    )
    add_missing(
        pd.Series,
        __float__=lambda series: float(series.item()),
        __int__=lambda series: int(series.item()),
        append=append_values,
        nonzero=lambda series: series.to_numpy().nonzero(),
        ravel=lambda series, order="C": series.to_numpy(copy=True),
        reshape=lambda series, *shape: series.to_numpy(copy=True).reshape(*shape),
        is_monotonic=pd.Series.is_monotonic_increasing,
    )
    add_missing(pd.Index, get_values=pd.Index.to_numpy, is_monotonic=pd.Index.is_monotonic_increasing)
    week = property(lambda times: times.isocalendar().week.astype("int64"))
    for times_type in (DatetimeProperties, pd.DatetimeIndex):
        add_missing(times_type, week=week, weekofyear=week, weekday_name=property(lambda times: times.day_name()))
    add_missing(pd, np=np, datetime=datetime.datetime, Int64Index=functools.partial(pd.Index, dtype="int64"))
    add_missing(pd, value_counts=lambda values, **options: pd.Series(values).value_counts(**options))
    for reduction in ("max", "mean", "median", "min", "std", "sum", "var"):
        add_missing(pd, **{f"rolling_{reduction}": functools.partial(_reduce_windows, reduction)})
