"""`tf.keras.optimizers`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.keras.optimizers import schedules
    from tf1compat.keras.optimizers.base import Optimizer, TFOptimizer, deserialize, get, serialize
    from tf1compat.keras.optimizers.base import Optimizer as OptimizerV2
    from tf1compat.keras.optimizers.standard import SGD, Adadelta, Adagrad, Adam, Adamax, Ftrl, Nadam, RMSprop

__getattr__, __dir__ = lazy(__name__)
