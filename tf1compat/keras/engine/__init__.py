"""What all layers and models stand on."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.keras import models as training
    from tf1compat.keras.engine.base_layer import Layer
    from tf1compat.keras.engine.functional import Input, InputLayer
    from tf1compat.keras.engine.input_spec import InputSpec
    from tf1compat.keras.engine.model import Model

__getattr__, __dir__ = lazy(__name__)
