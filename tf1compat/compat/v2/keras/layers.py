"""`tf.compat.v2.keras.layers`: the layers whose defaults changed in TF 2."""

from typing import Any

from tf1compat.compat.v2.adapters import inherit_names, override_defaults
from tf1compat.keras import layers as _v1

GRU = override_defaults(_v1.GRU, recurrent_activation="sigmoid", implementation=2, reset_after=True)
GRUCell = override_defaults(_v1.GRUCell, recurrent_activation="sigmoid", implementation=2, reset_after=True)
LSTM = override_defaults(_v1.LSTM, recurrent_activation="sigmoid", implementation=2)
LSTMCell = override_defaults(_v1.LSTMCell, recurrent_activation="sigmoid", implementation=2)


class BatchNormalization(_v1.BatchNormalization):
    """Batch normalization that uses its moving statistics whenever it is not trainable."""

    def call(self, inputs: Any, training: Any = None) -> Any:  # type: ignore[override]
        return super().call(inputs, training=training if self.trainable else False)


__getattr__, __dir__ = inherit_names(globals(), _v1)
