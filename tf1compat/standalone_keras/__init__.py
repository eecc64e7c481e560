"""The package `keras` 2.2.4, where it differs from `tf.keras`. The launcher serves it under that name."""

from tf1compat.keras.engine import state

__version__ = "2.2.4"

state.initialize_all_variables_automatically()
