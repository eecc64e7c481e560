"""`tf.keras.experimental`."""

# ruff: noqa: F401

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.keras.layers.cells import PeepholeLSTMCell
    from tf1compat.keras.optimizers.schedules import (
        CosineDecay,
        CosineDecayRestarts,
        LinearCosineDecay,
        NoisyLinearCosineDecay,
    )
    from tf1compat.keras.saving.saved_model import export_saved_model, load_from_saved_model

__getattr__, __dir__ = lazy(__name__)
