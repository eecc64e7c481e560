"""`tf.RaggedTensorSpec`."""

from collections.abc import Callable
from typing import Any

from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.io.specs import TensorSpec, TypeSpec, add_own_node
from tf1compat.ragged.tensor import DenseOrRagged, RaggedTensor, make_ragged


class RaggedTensorSpec(TypeSpec):
    """The shape, dtypes and ragged rank of a RaggedTensor. With ragged rank 0 it describes a row, a dense tensor."""

    def __init__(
        self,
        shape: Any = None,
        dtype: Any = dtypes.float32,
        ragged_rank: int | None = None,
        row_splits_dtype: Any = dtypes.int64,
    ) -> None:
        self.shape, self.dtype = TensorShape(shape), dtypes.as_dtype(dtype)
        rank = self.shape.rank
        if ragged_rank is None:
            if rank is None:
                raise ValueError("Pass ragged_rank, or a shape of known rank.")
            ragged_rank = rank - 1
        if not isinstance(ragged_rank, int):
            raise TypeError(f"ragged_rank must be an int, not {ragged_rank!r}.")
        if rank is not None and ragged_rank >= rank:
            raise ValueError(f"ragged_rank is {ragged_rank}, but must be less than the rank, {rank}.")
        self._ragged_rank, self._row_splits_dtype = ragged_rank, dtypes.as_dtype(row_splits_dtype)

    @property
    def value_type(self) -> type:
        return RaggedTensor if self._ragged_rank else Tensor

    @classmethod
    def from_value(cls, value: RaggedTensor) -> RaggedTensorSpec:
        """Return the spec of a RaggedTensor."""
        return cls(value.shape, value.dtype, value.ragged_rank, value.row_splits.dtype)

    def _fields(self) -> tuple[Any, ...]:
        return self.shape, self.dtype, self._ragged_rank, self._row_splits_dtype

    def is_compatible_with(self, spec_or_value: Any) -> bool:
        other = getattr(spec_or_value, "_type_spec", spec_or_value)
        return super().is_compatible_with(other) and self._fields()[2:] == other._fields()[2:]

    def _get_component_specs(self) -> list[TensorSpec]:
        values = TensorSpec(TensorShape([None]).concatenate(self.shape[self._ragged_rank + 1 :]), self.dtype)
        sizes = [self.shape[0] + 1, *[None] * self._ragged_rank][: self._ragged_rank]
        return [values, *(TensorSpec([size], self._row_splits_dtype) for size in sizes)]

    def _from_component_specs(self, make_tensor: Callable[[TensorSpec], Tensor]) -> DenseOrRagged:
        result: DenseOrRagged
        result, *nested_splits = map(make_tensor, self._get_component_specs())
        for splits in reversed(nested_splits):
            result = make_ragged(result, splits)
        return result

    def _encode(self, value: Any, op_type: str = "BoxRagged") -> Tensor:
        components = value.components() if isinstance(value, RaggedTensor) else [value]
        return add_own_node(op_type, components, [dtypes.variant]).outputs[0]

    def _encode_rows(self, value: Any) -> Tensor:
        return self._encode(value, "BoxRaggedRows")

    def _decode(self, tensor: Tensor) -> DenseOrRagged:
        outputs = iter(
            add_own_node("UnboxRagged", [tensor], [spec.dtype for spec in self._get_component_specs()]).outputs
        )
        return self._from_component_specs(lambda spec: spec._decode(next(outputs)))

    def _with_shape(self, shape: Any) -> TypeSpec:
        shape = TensorShape(shape)
        added_rank = (shape.rank or 0) - (self.shape.rank or 0)
        return RaggedTensorSpec(shape, self.dtype, self._ragged_rank + added_rank, self._row_splits_dtype)

    def _legacy(self) -> tuple[Any, Any, Any]:
        return self.dtype, self.shape, self
