"""Arguments that pandas removed, renamed or made keyword-only."""

import io
import re
from typing import Any

import pandas as pd
from pandas._libs.parsers import STR_NA_VALUES
from pandas.api.types import is_list_like
from pandas.core.indexes.accessors import DatetimeProperties
from pandas.core.strings.accessor import StringMethods

from tf1compat.launcher.shims.patching import Function, adapt, convert_argument, name_positionals, rename_keywords

_FILL_METHODS = {"ffill": "ffill", "pad": "ffill", "bfill": "bfill", "backfill": "bfill"}
_FREQUENCIES = {"H": "h", "T": "min", "S": "s", "L": "ms", "U": "us", "N": "ns", "d": "D", "w": "W"}
_FREQUENCIES |= {"M": "ME", "m": "ME", "BM": "BME", "Q": "QE", "A": "YE", "Y": "YE", "AS": "YS"}
# For each method of both DataFrame and Series: its first keyword-only index, and the parameters from there on.
_POSITIONALS = {
    "drop": (2, "axis"),
    "dropna": (1, "axis how"),
    "fillna": (2, "method axis inplace limit"),
    "any all max mean median min prod sem std sum var": (1, "axis skipna"),
    "drop_duplicates": (2, "keep inplace"),
    "interpolate": (2, "axis limit"),
    "reset_index": (2, "drop inplace"),
    "sort_index": (1, "axis level ascending inplace"),
    "to_csv": (2, "sep na_rep float_format columns header index"),
    "to_excel": (2, "sheet_name"),
    "to_hdf": (2, "key mode"),
    "set_axis": (2, "axis"),
}


def _fill_missing(original: Function, table: Any, /, *args: Any, method: str | None = None, **kwargs: Any) -> Any:
    if method is None:
        return original(table, *args, **kwargs)
    if method not in _FILL_METHODS or kwargs.pop("value", args[0] if args else None) is not None:
        raise ValueError(f"fillna needs either a value or a method among {', '.join(_FILL_METHODS)}, got {method!r}")
    return getattr(table, _FILL_METHODS[method])(**kwargs)


def _read_text(original: Function, /, *args: Any, **kwargs: Any) -> Any:
    if kwargs.pop("delim_whitespace", False):
        kwargs["sep"] = r"\s+"
    if "\n" in (kwargs.get("sep"), kwargs.get("delimiter")):  # one column of whole lines
        kwargs["sep"] = "\0"
    elif kwargs.get("delimiter") is not None:  # it took precedence over `sep`
        kwargs["sep"] = kwargs["delimiter"]
    kwargs.pop("delimiter", None)
    if kwargs.get("keep_default_na", True) and not isinstance(kwargs.get("na_values"), dict):
        extra_values = kwargs.get("na_values")
        extra_values = [] if extra_values is None else extra_values if is_list_like(extra_values) else [extra_values]
        kwargs.update(keep_default_na=False, na_values=[*(STR_NA_VALUES - {"None"}), *extra_values])
    date_columns = _get_date_columns(kwargs)
    should_warn = kwargs.pop("warn_bad_lines", True)
    if not kwargs.pop("error_bad_lines", True):
        kwargs["on_bad_lines"] = "warn" if should_warn else "skip"
    should_squeeze, prefix = kwargs.pop("squeeze", False), kwargs.pop("prefix", None)
    if kwargs.get("header") == -1:
        kwargs["header"] = None
    parse_date = kwargs.pop("date_parser", None)
    if parse_date is not None:
        kwargs["converters"] = dict.fromkeys(date_columns, parse_date) | (kwargs.get("converters") or {})
    frame = original(*args, **kwargs)
    if prefix and kwargs.get("header", 0) is None and kwargs.get("names") is None:
        frame = frame.add_prefix(prefix)
    return frame.squeeze("columns") if should_squeeze else frame


def _get_date_columns(options: dict[str, Any]) -> list[int | str]:
    columns = options.get("parse_dates") or []
    if columns is True:
        columns = options.get("index_col")
        columns = [] if columns is None else columns if isinstance(columns, list) else [columns]
    elif isinstance(columns, dict) or any(isinstance(column, list) for column in columns):
        raise NotImplementedError(f"parse_dates={columns!r} combines columns: call pandas.to_datetime after reading")
    return columns


def _convert_frequency(frequency: Any) -> Any:
    if not isinstance(frequency, str):
        return frequency
    units, separator, anchor = frequency.partition("-")
    return re.sub("[A-Za-z]+", lambda unit: _FREQUENCIES.get(unit[0], unit[0]), units) + separator + anchor


def _replace_text(original: Function, methods: Any, pat: Any, *args: Any, **kwargs: Any) -> Any:
    """Treat a pattern as a regular expression by default, unless it is a single character."""
    if len(args) < 5 and not isinstance(pat, dict):
        kwargs.setdefault("regex", not isinstance(pat, str) or len(pat) > 1)
    return original(methods, pat, *args, **kwargs)


def _set_option(original: Function, /, *args: Any) -> None:
    # These abbreviations became ambiguous when options of the same names were added under "styler".
    abbreviations = ("max_columns", "max_rows", "precision")
    original(*(f"display.{x}" if index % 2 == 0 and x in abbreviations else x for index, x in enumerate(args)))


def _set_display_width(original: Function, /, *args: Any) -> None:
    is_unlimited = len(args) == 2 and str(args[0]).endswith("max_colwidth") and args[1] == -1
    original(*((args[0], None) if is_unlimited else args))


def _stack(original: Function, frame: pd.DataFrame, level: Any = -1, dropna: bool = True) -> Any:
    stacked = original(frame, level)
    return stacked.dropna(how="all") if dropna else stacked


def _drop_missing(original: Function, /, *args: Any, thresh: int | None = None, **kwargs: Any) -> Any:
    if thresh is not None:
        kwargs.pop("how", None)
        kwargs["thresh"] = thresh
    return original(*args, **kwargs)


def _set_axis(original: Function, table: Any, labels: Any, inplace: bool = False, **kwargs: Any) -> Any:
    result = original(table, labels, **kwargs)
    return table._update_inplace(result) if inplace else result


def _compute_change(original: Function, table: Any, /, *args: Any, fill_method: str | None = "pad", **kw: Any) -> Any:
    return original(getattr(table, _FILL_METHODS[fill_method])() if fill_method else table, *args, **kw)


def _expand_orient(orient: str) -> str:
    names = ("dict", "list", "split", "series", "records", "index")
    return next((name for name in names if orient.lower().startswith(name[: 2 if name == "split" else 1])), orient)


def _convert_list(values: Any) -> Any:
    return pd.Series(values).to_numpy() if isinstance(values, list | tuple) else values


def _convert_set(labels: Any) -> Any:
    return list(labels) if isinstance(labels, set) else labels


def _convert_json_text(source: Any) -> Any:
    return io.StringIO(source) if isinstance(source, str) and source.lstrip().startswith(("{", "[")) else source


def patch_pandas() -> None:
    """Accept the old arguments."""
    for table_type in (pd.DataFrame, pd.Series):
        adapt(table_type, "fillna", _fill_missing)
        adapt(table_type, "set_axis", _set_axis)
        adapt(table_type, "pct_change", _compute_change)
        adapt(table_type, "to_csv", rename_keywords(line_terminator="lineterminator"))
        adapt(table_type, "to_excel", rename_keywords(encoding=None))
        adapt(table_type, "resample", convert_argument(1, "rule", _convert_frequency))
        adapt(table_type, "asfreq", convert_argument(1, "freq", _convert_frequency))
        for names, (start, keywords) in _POSITIONALS.items():
            adapt(table_type, names, name_positionals(start, keywords))
    adapt(pd.DataFrame, "sort_values", name_positionals(2, "axis ascending inplace"))
    adapt(pd.DataFrame, "set_index", name_positionals(2, "drop append inplace"))
    adapt(pd.DataFrame, "pivot", name_positionals(1, "index columns values"))
    adapt(pd.DataFrame, "stack", _stack)
    adapt(pd.DataFrame, "dropna", _drop_missing)
    adapt(pd.DataFrame, "to_dict", convert_argument(1, "orient", _expand_orient))
    adapt(pd.DataFrame, "__init__", convert_argument(2, "index", _convert_set))
    adapt(pd.DataFrame, "__init__", convert_argument(3, "columns", _convert_set))
    adapt(pd.Series, "between", convert_argument(3, "inclusive", lambda x: {True: "both", False: "neither"}.get(x, x)))
    adapt(DatetimeProperties, "ceil floor round", convert_argument(1, "freq", _convert_frequency))
    adapt(pd, "factorize unique", convert_argument(0, "values", _convert_list))
    adapt(pd, "read_json", convert_argument(0, "path_or_buf", _convert_json_text))
    adapt(pd, "concat", name_positionals(1, "axis join"))
    adapt(pd, "date_range", convert_argument(3, "freq", _convert_frequency))
    adapt(pd, "read_csv read_table", _read_text)
    adapt(pd, "read_csv read_table", rename_keywords(infer_datetime_format=None, mangle_dupe_cols=None, verbose=None))
    adapt(pd, "read_csv read_table", name_positionals(1, "sep delimiter header names index_col usecols"))
    adapt(pd, "read_excel", rename_keywords(sheetname="sheet_name", encoding=None))
    adapt(pd, "set_option", _set_option)
    adapt(pd, "set_option", _set_display_width)
    adapt(StringMethods, "replace", _replace_text)
    adapt(StringMethods, "split rsplit", name_positionals(2, "n expand"))
