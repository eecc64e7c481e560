"""`tf.contrib.slim`: `contrib.layers` and `contrib.framework` under one name, with nets and training loops."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat import nn, summary
    from tf1compat import ops as array_ops
    from tf1compat import ops as init_ops
    from tf1compat import ops as math_ops
    from tf1compat import ops as variable_scope
    from tf1compat.contrib import framework as variables
    from tf1compat.contrib import layers, losses, metrics
    from tf1compat.contrib.framework import *
    from tf1compat.contrib.layers import *
    from tf1compat.contrib.slim import data, evaluation, learning, model_analyzer, nets, queues, summaries  # type: ignore[no-redef]
    from tf1compat.contrib.slim.data import *

__getattr__, __dir__ = lazy(__name__)
