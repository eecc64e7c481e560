"""`tf.contrib.quantize`: rewrites a graph so that it trains and evaluates with simulated integer arithmetic."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.quantize.quantize_graph import (
        create_eval_graph,
        create_training_graph,
        experimental_create_eval_graph,
        experimental_create_training_graph,
    )

__getattr__, __dir__ = lazy(__name__)
