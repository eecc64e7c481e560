"""Slim's input pipeline, of readers and queues."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.slim.data import (
        data_decoder,
        data_provider,
        dataset,
        dataset_data_provider,
        parallel_reader,
        prefetch_queue,
        tfexample_decoder,
    )

__getattr__, __dir__ = lazy(__name__)
