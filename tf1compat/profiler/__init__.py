"""`tf.profiler`: the counts that need no run."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.profiler.counting import GraphNodeProto, profile
    from tf1compat.profiler.options import ProfileOptionBuilder

__getattr__, __dir__ = lazy(__name__)
