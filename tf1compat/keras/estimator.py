"""`tf.keras.estimator`."""

# ruff: noqa: F401

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.estimator.keras_models import model_to_estimator

__getattr__, __dir__ = lazy(__name__)
