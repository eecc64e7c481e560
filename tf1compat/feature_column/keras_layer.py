"""Feature columns as the first layer of a Keras model."""

from typing import Any

from tf1compat import ops
from tf1compat.feature_column.columns import Features
from tf1compat.feature_column.models import flat_rows, sorted_columns
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.engine.base_layer import Layer


class DenseFeatures(Layer):
    """Puts dense columns side by side, in the order of their names."""

    def __init__(self, feature_columns: Any, trainable: bool = True, name: str | None = None, **kwargs: Any) -> None:
        super().__init__(trainable=trainable, name=name, **kwargs)
        self._columns = sorted_columns(feature_columns, dense=True)
        self._tables: dict[Any, Any] = {}

    def _table(self, column: Any, name: str, shape: Any, initializer: Any, trainable: bool) -> Any:
        if column not in self._tables:
            label = f"{column._var_scope_name}/{name}"
            self._tables[column] = self.add_weight(label, shape, dtypes.float32, initializer, trainable=trainable)
        return self._tables[column]

    def call(self, features: Any, cols_to_output_tensors: Any = None) -> Tensor:  # type: ignore[override]
        if not isinstance(features, dict):
            raise ValueError(f"DenseFeatures takes a dict of features, not {features!r}.")
        inputs = Features(features, self._table, self._columns)
        outputs = [flat_rows(column, inputs) for column in self._columns]
        if cols_to_output_tensors is not None:
            cols_to_output_tensors.update(zip(self._columns, outputs))
        return ops.concat(outputs, -1)
