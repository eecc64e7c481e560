"""Maps the ops that split a vector of strings into rows over tensors of any rank, and the reverse."""

from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.ragged.conversion import to_uniform_ragged
from tf1compat.ragged.partitions import segment_ids_to_row_splits
from tf1compat.ragged.tensor import DenseOrRagged, RaggedTensor, convert_to_tensor_or_ragged_tensor, make_ragged

type Splitter = Callable[[Tensor], Sequence[Tensor]]  # a vector of strings to row splits and one or more values


def sparse_to_rows(indices: Tensor, values: Tensor, dense_shape: Tensor) -> tuple[Tensor, Tensor]:
    """Return the splits and values of the sparse matrix that a StringSplit op gives."""
    return segment_ids_to_row_splits(indices[:, 0], dense_shape[0]), values


def split_elements(strings: Any, split: Splitter) -> list[DenseOrRagged]:
    """Return each result of `split` with the shape of `strings` plus one ragged dimension."""
    strings = convert_to_tensor_or_ragged_tensor(strings, dtypes.string, name="input")
    rank = strings.shape.rank
    if rank is None:
        raise ValueError("The rank of the input must be known.")
    if rank > 1:
        rows = strings if isinstance(strings, RaggedTensor) else to_uniform_ragged(strings)
        return [make_ragged(result, rows.row_splits) for result in split_elements(rows.values, split)]
    splits, *results = split(strings if rank else ops.expand_dims(strings, 0))
    return [make_ragged(values, splits) for values in results] if rank else results


def map_innermost_rows(
    tensor: DenseOrRagged, map_ragged: Callable[[RaggedTensor], Any], map_dense: Callable[[Tensor], Tensor]
) -> DenseOrRagged:
    """Transform the last dimension: by `map_ragged` on a ragged matrix if it is ragged, else by `map_dense`."""
    if not isinstance(tensor, RaggedTensor):
        return map_dense(tensor)
    if tensor.shape.rank == 2:
        return map_ragged(tensor)
    return tensor.with_values(map_innermost_rows(tensor.values, map_ragged, map_dense))
