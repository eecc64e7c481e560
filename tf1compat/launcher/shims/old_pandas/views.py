"""Undoing copy-on-write: a write to a column, a row or `.values` changes the frame that it came from."""

import contextlib
import weakref
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas._libs.internals import BlockValuesRefs
from pandas.api.types import is_scalar
from pandas.core import indexing
from pandas.core.internals import SingleBlockManager

from tf1compat.launcher.shims.patching import Function, adapt

_SOURCE, _ROW_SOURCE, _COLUMNS = "_tf1compat_source", "_tf1compat_row_source", "_tf1compat_columns"
_INPLACE_METHODS = "bfill clip ffill fillna interpolate mask replace where"


class _Source(NamedTuple):
    """The frame that a Series is a column of."""

    frame: weakref.ref[pd.DataFrame]
    label: Hashable


class _RowSource(NamedTuple):
    """The frame that a Series is a row of."""

    frame: weakref.ref[pd.DataFrame]
    row_labels: weakref.ref[pd.Index]
    position: int


def _link_row(row: pd.Series, frame: pd.DataFrame, position: int) -> pd.Series:
    object.__setattr__(row, _ROW_SOURCE, _RowSource(weakref.ref(frame), weakref.ref(frame.index), position))
    return row


def _get_row(original: Function, indexer: Any, key: Any) -> Any:
    result, frame = original(indexer, key), indexer.obj
    if isinstance(result, pd.Series) and frame.ndim == 2 and is_scalar(key):
        return _link_row(result, frame, frame.index.get_loc(key) if indexer.name == "loc" else key)
    return result


def _iterate_rows(original: Function, frame: pd.DataFrame) -> Iterator[tuple[Hashable, pd.Series]]:
    return ((label, _link_row(row, frame, position)) for position, (label, row) in enumerate(original(frame)))


def _write_row_back(row: pd.Series) -> None:
    """Store `row` in its frame. A row was a view only where all columns had its dtype."""
    source = vars(row).get(_ROW_SOURCE)
    frame = source and source.frame()
    if frame is None or frame.index is not source.row_labels() or not frame.columns.equals(row.index):
        return
    if all(block.dtype == row.dtype for block in frame._mgr.blocks):
        frame.iloc[source.position] = row


def _get_column(original: Function, frame: pd.DataFrame, key: Any) -> Any:
    result = original(frame, key)
    if isinstance(result, pd.Series):
        object.__setattr__(result, _SOURCE, _Source(weakref.ref(frame), key))
        if _COLUMNS not in vars(frame):
            object.__setattr__(frame, _COLUMNS, weakref.WeakValueDictionary())
        vars(frame)[_COLUMNS][id(result)] = result
    return result


def _get_block(frame: pd.DataFrame, label: Hashable) -> Any:
    manager = frame._mgr
    return manager.blocks[manager.blknos[frame.columns.get_loc(label)]]


def _is_view(column: pd.Series, frame: pd.DataFrame, label: Hashable) -> bool:
    """Return whether `column` still has the buffer of `frame[label]`. Assigning a new column ends that."""
    if label not in frame.columns or not isinstance(frame.columns.get_loc(label), int):
        return False
    return len(column) == len(frame) and column._mgr.blocks[0].refs is _get_block(frame, label).refs


def _get_source_frame(table: pd.Series | pd.DataFrame) -> pd.DataFrame | None:
    """Return the frame that `table` is a view of a column of."""
    source = vars(table).get(_SOURCE)
    frame = source and source.frame()
    return frame if frame is not None and _is_view(table, frame, source.label) else None


@contextlib.contextmanager
def _update_views(frame: pd.DataFrame, excluded: pd.Series | None = None) -> Iterator[None]:
    """Keep the live columns of `frame` from forcing a copy in the block, and make them views again after it."""
    columns = vars(frame).get(_COLUMNS, {}).values()
    views = [each for each in columns if each is not excluded and _get_source_frame(each) is frame]
    for view in views:
        view._mgr = SingleBlockManager.from_array(view._values, view.index)
    try:
        yield
    finally:
        for view in views:
            is_current = len(view) == len(frame)
            view._mgr = frame[vars(view)[_SOURCE].label]._mgr if is_current else view._mgr.copy(deep=True)


def _count_references(table: pd.Series | pd.DataFrame) -> int:
    return sum(reference() is not None for reference in table._mgr.blocks[0].refs.referenced_blocks)


@contextlib.contextmanager
def _write_through(column: pd.Series) -> Iterator[None]:
    """Apply to the source frame what the block does to `column`."""
    frame = _get_source_frame(column)
    if frame is None:
        yield
        _write_row_back(column)
        return
    with _update_views(frame, excluded=column):
        block = column._mgr.blocks[0]
        shared_references, values = block.refs, block.values
        # Unless a lazy copy has the buffer, write in place: a copy per element would make a loop quadratic.
        if _count_references(column) == 2:
            block.refs = BlockValuesRefs(block)
        try:
            yield
        finally:
            if block.values is values:
                block.refs = shared_references
        result = column._mgr.blocks[0]
        if (result.values is not values or result.refs is not shared_references) and len(column) == len(frame):
            frame.isetitem(frame.columns.get_loc(vars(column)[_SOURCE].label), column)


def _mutate_column(original: Function, column: pd.Series, /, *args: Any, **kwargs: Any) -> Any:
    with _write_through(column):
        return original(column, *args, **kwargs)


def _mutate_if_inplace(original: Function, column: pd.Series, /, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("inplace"):
        _mutate_column(original, column, *args, **kwargs)
        return None
    return original(column, *args, **kwargs)


def _set_through_indexer(original: Function, indexer: Any, key: Any, value: Any) -> None:
    with (_write_through if indexer.obj.ndim == 1 else _update_views)(indexer.obj):
        original(indexer, key, value)


def _get_writable_array(table: pd.DataFrame | pd.Series, array: Any) -> Any:
    """Return `array`, the values of `table`, as a writable view that no lazy copy of `table` shares."""
    if not isinstance(array, np.ndarray) or array.flags.writeable:
        return array
    frame = _get_source_frame(table)
    with _update_views(table if frame is None else frame, excluded=table):
        if _count_references(table) > (1 if frame is None else 2):
            table._mgr = table._mgr.copy(deep=True)
            if frame is not None:
                frame.isetitem(frame.columns.get_loc(vars(table)[_SOURCE].label), table)
    view = np.asarray(table._values).view()
    try:
        view.flags.writeable = True
    except ValueError:  # the table was built on a read-only buffer
        return view.copy()
    return view


def _convert_to_array(original: Function, table: Any, /, *args: Any, **kwargs: Any) -> Any:
    blocks = table._mgr.blocks
    if len(blocks) > 1 and all(block.dtype == blocks[0].dtype for block in blocks):  # one dtype gave a view
        with _update_views(table):
            table._mgr._known_consolidated = False  # replacing a column leaves it stale
            table._consolidate_inplace()
    return _get_writable_array(table, original(table, *args, **kwargs))


def _get_labels(original: Function, index: pd.Index, /, *args: Any, **kwargs: Any) -> Any:
    """Return labels that can be shuffled or renamed in place, as in `frame.columns.values[0] = "id"`."""
    labels = original(index, *args, **kwargs)
    if isinstance(labels, np.ndarray) and not labels.flags.writeable:
        # Numeric labels are shuffled for their own sake: writing through would corrupt the index.
        return labels.copy() if index.dtype != object or index.nlevels > 1 else index._values
    return labels


def patch_pandas() -> None:
    """Link columns and rows to their frames, and make `.values` writable."""
    adapt(pd.DataFrame, "__getitem__ __getattr__", _get_column)
    adapt(pd.Index, "values to_numpy", _get_labels)
    adapt(pd.DataFrame, "iterrows", _iterate_rows)
    for indexer in (indexing._LocIndexer, indexing._iLocIndexer):
        adapt(indexer, "__getitem__", _get_row)
    adapt(pd.Series, "__setitem__ update __iadd__ __isub__ __imul__ __itruediv__", _mutate_column)
    adapt(pd.Series, _INPLACE_METHODS, _mutate_if_inplace)
    for indexer in (indexing._LocIndexer, indexing._iLocIndexer, indexing._AtIndexer, indexing._iAtIndexer):
        adapt(indexer, "__setitem__", _set_through_indexer)
    for table_type in (pd.DataFrame, pd.Series):
        adapt(table_type, "values to_numpy __array__", _convert_to_array)
