"""`tf.contrib.tfprof`: the earlier name of `tf.profiler`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.tfprof import model_analyzer

__getattr__, __dir__ = lazy(__name__)
