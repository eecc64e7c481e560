"""`tf.train`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.train.cluster import *
    from tf1compat.train.feeding import *
    from tf1compat.train.loops import *
    from tf1compat.train.optimizers import *
    from tf1compat.train.saving import *

__getattr__, __dir__ = lazy(__name__)
