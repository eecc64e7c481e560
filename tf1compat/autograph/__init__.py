"""`tf.autograph`: Python control flow on tensors, converted to graph control flow."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.autograph import experimental
    from tf1compat.autograph.conversion import convert_if_enabled, set_verbosity, to_code, to_graph, trace

__getattr__, __dir__ = lazy(__name__)
