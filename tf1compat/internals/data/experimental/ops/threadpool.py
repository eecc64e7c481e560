"""Private thread pools, as the dataset options that replaced them."""

from typing import Any, NamedTuple

from tf1compat import data


class PrivateThreadPool(NamedTuple):
    """The size of a dataset's thread pool."""

    num_threads: int
    display_name: str | None = None
    max_intra_op_parallelism: int = 1


def override_threadpool(dataset: data.Dataset, thread_pool: PrivateThreadPool) -> data.Dataset:
    """Return `dataset` with the threading options of `thread_pool`."""
    options: Any = data.Options()
    options.experimental_threading.private_threadpool_size = thread_pool.num_threads
    options.experimental_threading.max_intra_op_parallelism = thread_pool.max_intra_op_parallelism
    return dataset.with_options(options)
