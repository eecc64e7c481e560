"""`tf.train.queue_runner`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.train.feeding.runners import QueueRunner, add_queue_runner, start_queue_runners

__getattr__, __dir__ = lazy(__name__)
