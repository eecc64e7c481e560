"""The dtypes that old pandas inferred: objects for text, nanoseconds for times, and silent casts."""

import contextlib
import functools
import re
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like, is_numeric_dtype
from pandas.core import indexing
from pandas.core.internals.blocks import Block

from tf1compat.launcher.shims.callers import is_legacy_entry
from tf1compat.launcher.shims.patching import Function, adapt

_REDUCTIONS = "kurt kurtosis max mean median min prod quantile sem skew std sum var"


def _allow_upcasts() -> None:
    """Let an assignment widen a column's dtype, as in `integers.loc[0] = 0.5`."""
    coerce, set_column = Block.coerce_to_target_dtype, indexing._iLocIndexer._setitem_single_column

    @functools.wraps(coerce)
    def coerce_block(block: Block, other: Any, raise_on_upcast: bool) -> Block:
        return coerce(block, other, raise_on_upcast and not is_legacy_entry("pandas"))

    @functools.wraps(set_column)
    def set_or_replace_column(indexer: Any, location: int, value: Any, rows: Any) -> None:
        is_whole_column = isinstance(rows, slice) and rows == slice(None)
        if is_whole_column and is_list_like(value) and len(value) == len(indexer.obj) and is_legacy_entry("pandas"):
            indexer.obj.isetitem(location, value)
            return
        try:
            set_column(indexer, location, value, rows)
        except TypeError:
            if not is_legacy_entry("pandas"):
                raise
            indexer.obj._mgr.column_setitem(location, rows, value)

    Block.coerce_to_target_dtype = coerce_block
    indexing._iLocIndexer._setitem_single_column = set_or_replace_column


def _infer_result_dtype(original: Function, table: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Make an object column numeric once it holds only numbers, as after `replace({"yes": 1, "no": 0})`."""
    result = original(table, *args, **kwargs)
    if kwargs.get("inplace"):
        table._update_inplace(table.infer_objects())
        return None
    return result.infer_objects()


def _encode_as_bytes(original: Function, /, *args: Any, **kwargs: Any) -> pd.DataFrame:
    return original(*args, **kwargs) if len(args) > 7 else original(*args, **{"dtype": np.uint8} | kwargs)


def _convert_to_nanoseconds(value: Any) -> Any:
    with contextlib.suppress(pd.errors.OutOfBoundsDatetime):
        if isinstance(value, pd.Series) and value.dtype.kind in "mM":
            return value.dt.as_unit("ns")
        if isinstance(value, pd.DatetimeIndex | pd.TimedeltaIndex):
            return value.as_unit("ns")
    return value


def _create_times(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    return _convert_to_nanoseconds(original(*args, **kwargs))


def _read_times(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    frame = original(*args, **kwargs)
    if kwargs.get("parse_dates") and isinstance(frame, pd.DataFrame):
        frame.index = _convert_to_nanoseconds(frame.index)
        for position in np.flatnonzero([dtype.kind == "M" for dtype in frame.dtypes]):
            frame.isetitem(position, _convert_to_nanoseconds(frame.iloc[:, position]))
    return frame


def _ignore_errors(original: Function, /, arg: Any, errors: str = "raise", **kwargs: Any) -> Any:
    try:
        return original(arg, errors="raise" if errors == "ignore" else errors, **kwargs)
    except ValueError, TypeError:
        if errors != "ignore":
            raise
        return arg


def _parse_times(original: Function, /, arg: Any, **kwargs: Any) -> Any:
    """Parse each string on its own, where pandas now infers one format from the first."""
    kwargs.pop("infer_datetime_format", None)
    if kwargs.get("format") is None and kwargs.get("unit") is None and not isinstance(arg, pd.DataFrame | dict):
        kwargs["format"] = "mixed"
    return original(arg, **kwargs)


def _reduce_valid_columns(original: Function, frame: pd.DataFrame, /, *args: Any, **kwargs: Any) -> Any:
    """Leave out the columns that cannot be reduced, such as text in a mean."""
    if kwargs.get("axis", 0) is None:  # as `np.mean(frame)` passes it, which reduced each column
        kwargs["axis"] = 0
    try:
        return original(frame, *args, **kwargs)
    except TypeError, ValueError:
        if "numeric_only" in kwargs or all(map(is_numeric_dtype, frame.dtypes)):
            raise
    return original(frame.infer_objects(), *args, **kwargs, numeric_only=True)


def _cast_times(original: Function, series: pd.Series, /, dtype: Any, *args: Any, **kwargs: Any) -> Any:
    """Accept "datetime64" without a unit, and count whole units for "timedelta64[D]"."""
    name = dtype if isinstance(dtype, str) else ""
    if series.dtype.kind == "m" and (match := re.fullmatch(r"timedelta64\[(D|h|m|s|ms)\]", name)):
        return (series // pd.Timedelta(1, match[1])).astype(float)
    return original(
        series, "datetime64[ns]" if name == "datetime64" or dtype is np.datetime64 else dtype, *args, **kwargs
    )


def _interpolate_numbers(original: Function, frame: pd.DataFrame, /, *args: Any, **kwargs: Any) -> Any:
    """Leave text columns as they are."""
    labels = frame.select_dtypes(exclude=object).columns
    if len(labels) in (0, frame.shape[1]):
        return original(frame, *args, **kwargs)
    result = frame if kwargs.pop("inplace", False) else frame.copy()
    result[labels] = original(frame[labels], *args, **kwargs)
    return None if result is frame else result


def _select_numeric_columns(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    return original(*args, **{"numeric_only": True} | kwargs)


def patch_pandas() -> None:
    """Restore the old dtypes."""
    # This one is global: a frame passes between libraries, all of which accept object columns.
    with warnings.catch_warnings(action="ignore"):
        pd.set_option("future.infer_string", False)
    _allow_upcasts()
    for table_type in (pd.DataFrame, pd.Series):
        adapt(table_type, "replace fillna ffill bfill", _infer_result_dtype)
    adapt(pd, "get_dummies", _encode_as_bytes)
    adapt(pd, "to_datetime", _parse_times)
    adapt(pd, "to_datetime to_numeric", _ignore_errors)
    adapt(pd.Series, "astype", _cast_times)
    adapt(pd.DataFrame, "interpolate", _interpolate_numbers)
    adapt(pd, "to_datetime to_timedelta date_range", _create_times)
    adapt(pd, "read_csv read_table", _read_times)
    adapt(pd.DataFrame, _REDUCTIONS, _reduce_valid_columns, via="numpy")
    adapt(pd.DataFrame, "corr cov corrwith", _select_numeric_columns)
