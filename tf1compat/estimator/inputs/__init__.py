"""`tf.estimator.inputs`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.estimator.inputs.arrays import numpy_input_fn, pandas_input_fn

__getattr__, __dir__ = lazy(__name__)
