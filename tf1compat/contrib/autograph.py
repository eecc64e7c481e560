"""`tf.contrib.autograph`: the earlier name of `tf.autograph`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.autograph import to_code, to_graph
    from tf1compat.autograph.experimental import Feature, do_not_convert

__getattr__, __dir__ = lazy(__name__)
