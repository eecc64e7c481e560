"""Ops that take a whole dataset, and the older names for specs."""

from typing import Any

from tf1compat.data.datasets import Dataset
from tf1compat.data.files import text
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.io import specs
from tf1compat.ops.io.specs import SparseTensorSpec, TensorArraySpec, TensorSpec
from tf1compat.ragged.specs import RaggedTensorSpec


def to_variant(dataset: Dataset) -> Tensor:
    """Return the tensor that stands for a dataset."""
    if not isinstance(dataset, Dataset):
        raise TypeError(f"`dataset` must be a tf.data.Dataset, not {type(dataset)}.")
    return dataset._variant_tensor


def cardinality(dataset: Dataset) -> Tensor:
    """Return the number of elements, INFINITE_CARDINALITY or UNKNOWN_CARDINALITY."""
    return specs.add_own_node("DatasetCardinality", [to_variant(dataset)], [dtypes.int64]).outputs[0]


def get_single_element(dataset: Dataset) -> Any:
    """Return the element of a dataset that has exactly one."""
    return specs.element_from("DatasetToSingleElement", [to_variant(dataset)], dataset.element_spec)


class TFRecordWriter:
    """Writes a dataset of strings to a TFRecord file."""

    def __init__(self, filename: Any, compression_type: Any = None) -> None:
        self._inputs = text(filename, "filename"), text(compression_type, "compression_type")

    def write(self, dataset: Dataset) -> Operation:
        """Return the op that writes the file."""
        variant = to_variant(dataset)
        if not TensorSpec([], dtypes.string).is_compatible_with(dataset.element_spec):
            raise TypeError(f"`dataset` must give scalar strings, not {dataset.element_spec}.")
        return specs.add_own_node("DatasetToTFRecord", [variant, *self._inputs], [])


def TensorStructure(dtype: Any, shape: Any) -> TensorSpec:
    """Return a TensorSpec."""
    return TensorSpec(shape, dtype)


def SparseTensorStructure(dtype: Any, shape: Any) -> SparseTensorSpec:
    """Return a SparseTensorSpec."""
    return SparseTensorSpec(shape, dtype)


def TensorArrayStructure(dtype: Any, element_shape: Any, dynamic_size: bool, infer_shape: bool) -> TensorArraySpec:
    """Return a `TensorArraySpec` from arguments in the older order."""
    return TensorArraySpec(element_shape, dtype, dynamic_size, infer_shape)


def RaggedTensorStructure(dtype: Any, shape: Any, ragged_rank: int) -> RaggedTensorSpec:
    """Return a RaggedTensorSpec."""
    return RaggedTensorSpec(shape, dtype, ragged_rank)
