"""`tf.keras.callbacks`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.keras.callbacks.base import BaseLogger, Callback, CallbackList, History, LambdaCallback
    from tf1compat.keras.callbacks.control import (
        EarlyStopping,
        LearningRateScheduler,
        ModelCheckpoint,
        ReduceLROnPlateau,
        TerminateOnNaN,
    )
    from tf1compat.keras.callbacks.progress import CSVLogger, ProgbarLogger, RemoteMonitor
    from tf1compat.keras.callbacks.tensorboard import TensorBoard

__getattr__, __dir__ = lazy(__name__)
