"""`slim.prefetch_queue`: keeps batches ready."""

from typing import Any

from tf1compat import ops, summary, train
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope


def prefetch_queue(
    tensors: Any,
    capacity: int = 8,
    num_threads: int = 1,
    dynamic_pad: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Return a queue that a runner keeps filled with the values of a list or dict of tensors."""
    names = sorted(tensors) if isinstance(tensors, dict) else None
    parts = [tensors[key] for key in names] if names else list(tensors)
    with name_scope(name, "prefetch_queue", parts):
        kind = ops.PaddingFIFOQueue if dynamic_pad else ops.FIFOQueue
        queue = kind(capacity, [part.dtype for part in parts], [part.shape for part in parts], names, shared_name)
        train.add_queue_runner(train.QueueRunner(queue, [queue.enqueue(tensors)] * num_threads))
        summary.scalar(f"fraction_of_{capacity}_full", ops.cast(queue.size(), dtypes.float32) * (1 / capacity))
    return queue
