"""Initializers that load a checkpoint with another vocabulary."""

from typing import Any

import numpy as np

from tf1compat import ops, train
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.train.loops.warm_starting import earlier_places


def zero_initializer(ref: Any, use_locking: bool = True, name: str = "zero_initializer") -> Any:
    """Return an op that starts a variable at zero, and fails if it has a value already."""
    with name_scope(name):
        fresh = ops.Assert(ops.logical_not(ops.is_variable_initialized(ref)), [f"{ref.name} is initialised already."])
        with control_dependencies([fresh]):
            return ops.assign(ref, ops.zeros(ref.shape, ref.dtype.base_dtype))


def _places(old_vocab: Any, old_size: int, new_vocab: Any, new_size: int) -> np.ndarray:
    return np.array(earlier_places(old_vocab, old_size, new_vocab, new_size) if old_vocab else range(new_size), int)


def load_and_remap_matrix_initializer(
    ckpt_path: Any,
    old_tensor_name: str,
    new_row_vocab_size: int,
    new_col_vocab_size: int,
    old_row_vocab_size: int = -1,
    old_row_vocab_file: Any = None,
    new_row_vocab_file: Any = None,
    old_col_vocab_file: Any = None,
    new_col_vocab_file: Any = None,
    num_row_oov_buckets: int = 0,
    num_col_oov_buckets: int = 0,
    initializer: Any = None,
    max_rows_in_memory: int = -1,
) -> Any:
    """Return an initializer that takes each known word's row and column from a checkpoint, and draws the rest."""
    fill = ops.zeros_initializer() if initializer is None else initializer
    if not callable(fill):
        raise TypeError(f"initializer must be callable, not {fill!r}.")
    if min(num_row_oov_buckets, num_col_oov_buckets) < 0:
        raise ValueError("The numbers of buckets for unknown words cannot be negative.")
    if bool(old_row_vocab_file) != bool(new_row_vocab_file) or bool(old_col_vocab_file) != bool(new_col_vocab_file):
        raise ValueError("Give an axis both its old and its new vocabulary file, or neither.")
    whole = [new_row_vocab_size + num_row_oov_buckets, new_col_vocab_size + num_col_oov_buckets]

    def initialize(shape: Any, dtype: Any = dtypes.float32, partition_info: Any = None) -> Tensor:
        height, width = TensorShape(shape).with_rank(2).as_list()
        start = partition_info.var_offset[0] if partition_info else 0
        if dtype != dtypes.float32:
            raise TypeError(f"Only float32 matrices can be remapped, not {dtype!r}.")
        if width != whole[1] or start + height > whole[0]:
            raise ValueError(f"{height} x {width} values from row {start} on don't fit the vocabularies' {whole}.")
        old = train.load_variable(ckpt_path, old_tensor_name)
        rows = _places(old_row_vocab_file, old_row_vocab_size, new_row_vocab_file, new_row_vocab_size)
        rows, columns = (
            rows[start : start + height],
            _places(old_col_vocab_file, -1, new_col_vocab_file, new_col_vocab_size),
        )
        if old.ndim != 2 or rows.max(initial=-1) >= len(old) or columns.max(initial=-1) >= old.shape[1]:
            raise ValueError(f"'{old_tensor_name}' has the shape {old.shape}, which doesn't fit the old vocabularies.")
        known = np.outer(rows >= 0, columns >= 0)
        gaps, found = np.argwhere(~known), np.where(known, old[np.ix_(rows, columns)], 0)
        matrix = found + ops.scatter_nd(gaps, ops.reshape(fill([len(gaps), 1]), [-1]), np.array(known.shape))
        if height > len(rows):
            matrix = ops.concat([matrix, fill([height - len(rows), len(columns)])], 0)
        return ops.concat([matrix, fill([height, num_col_oov_buckets])], 1) if num_col_oov_buckets else matrix

    return initialize


def load_embedding_initializer(
    ckpt_path: Any,
    embedding_tensor_name: str,
    new_vocab_size: int,
    embedding_dim: int,
    old_vocab_file: Any,
    new_vocab_file: Any,
    old_vocab_size: int = -1,
    num_oov_buckets: int = 0,
    initializer: Any = None,
    max_rows_in_memory: int = -1,
) -> Any:
    """Return an initializer that takes each known word's embedding from a checkpoint."""
    return load_and_remap_matrix_initializer(
        ckpt_path,
        embedding_tensor_name,
        new_vocab_size,
        embedding_dim,
        old_vocab_size,
        old_vocab_file,
        new_vocab_file,
        num_row_oov_buckets=num_oov_buckets,
        initializer=initializer or ops.truncated_normal_initializer(0.0, embedding_dim**-0.5),
    )


def load_linear_multiclass_bias_initializer(
    ckpt_path: Any,
    bias_tensor_name: str,
    new_class_vocab_size: int,
    old_class_vocab_file: Any,
    new_class_vocab_file: Any,
    num_class_oov_buckets: int = 0,
    initializer: Any = None,
    max_rows_in_memory: int = -1,
) -> Any:
    """Return an initializer that takes each known class's bias from a checkpoint, as one column."""
    files = old_class_vocab_file, new_class_vocab_file
    fill = initializer or ops.zeros_initializer()
    return load_embedding_initializer(
        ckpt_path, bias_tensor_name, new_class_vocab_size, 1, *files, -1, num_class_oov_buckets, fill
    )


def load_variable_slot_initializer(
    ckpt_path: Any,
    old_tensor_name: str,
    primary_partition_info: Any,
    new_row_vocab_size: int,
    new_col_vocab_size: int,
    old_row_vocab_file: Any = None,
    new_row_vocab_file: Any = None,
    old_col_vocab_file: Any = None,
    new_col_vocab_file: Any = None,
    num_row_oov_buckets: int = 0,
    num_col_oov_buckets: int = 0,
    initializer: Any = None,
    max_rows_in_memory: int = -1,
) -> Any:
    """Return a remapping initializer for the slot of one part of a partitioned variable."""
    given = {name: value for name, value in locals().items() if name != "primary_partition_info"}
    load = load_and_remap_matrix_initializer(**given)
    return lambda shape, dtype=dtypes.float32, partition_info=None: load(shape, dtype, primary_partition_info)
