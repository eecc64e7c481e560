"""`tf.keras`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.keras import (
        activations,
        applications,
        backend,
        callbacks,
        constraints,
        datasets,
        estimator,
        experimental,
        initializers,
        layers,
        losses,
        metrics,
        models,
        optimizers,
        preprocessing,
        regularizers,
        utils,
        wrappers,
    )
    from tf1compat.keras.engine.functional import Input
    from tf1compat.keras.models import Model, Sequential

__version__ = "2.2.4-tf"

__getattr__, __dir__ = lazy(__name__)
