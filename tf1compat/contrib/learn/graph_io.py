"""Batches of records from files, read through queues; and one-off runs of a graph."""

from collections.abc import Callable, Iterable
from typing import Any

from tf1compat import gfile, ops, train
from tf1compat.graph import nest
from tf1compat.graph.defaults import graph_of, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.runtime.session import Session

_KEY_FEATURE = "__key__"


def read_keyed_batch_examples(
    file_pattern: str | list[str],
    batch_size: int,
    reader: Callable[[], Any],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    num_threads: int = 1,
    read_batch_size: int = 1,
    parse_fn: Callable[[Tensor], Any] | None = None,
    name: str | None = None,
    seed: int | None = None,
) -> tuple[Tensor, Any]:
    """Return a batch of keys, and of records or of what `parse_fn` makes of them."""
    paths = [path for pattern in nest.flatten(file_pattern) for path in gfile.Glob(pattern)]
    if not paths:
        raise ValueError(f"No files match {file_pattern}.")
    if isinstance(batch_size, int) and not 0 < batch_size < queue_capacity:
        raise ValueError(f"batch_size must be positive and below queue_capacity {queue_capacity}, got {batch_size}.")
    with name_scope(name, "read_batch_examples") as scope:
        filenames = train.string_input_producer(sorted(paths), num_epochs, randomize_input, seed)

        def read_records() -> Any:
            instance = reader()
            keys, records = instance.read_up_to(filenames, read_batch_size) if is_many else instance.read(filenames)
            parsed = parse_fn(records) if parse_fn else records
            return parsed | {_KEY_FEATURE: keys} if isinstance(parsed, dict) else (keys, parsed)

        is_many = read_batch_size > 1
        sources = [read_records() for _ in range(num_threads)]
        options: dict[str, Any] = {
            "enqueue_many": is_many,
            "allow_smaller_final_batch": num_epochs is not None,
            "name": scope,
        }
        if randomize_input:
            is_static = isinstance(batch_size, int)
            reserve = max(queue_capacity - 3 * batch_size, batch_size) if is_static else int(0.4 * queue_capacity)
            batch = train.shuffle_batch_join(sources, batch_size, queue_capacity, reserve, seed, **options)
        else:
            batch = train.batch_join(sources, batch_size, queue_capacity, **options)
        return (batch.pop(_KEY_FEATURE), batch) if isinstance(batch, dict) else tuple(batch)


def read_batch_examples(file_pattern: str | list[str], batch_size: int, *args: Any, **kwargs: Any) -> Any:
    """Do `read_keyed_batch_examples`, without the keys."""
    return read_keyed_batch_examples(file_pattern, batch_size, *args, **kwargs)[1]


def read_batch_features(
    file_pattern: str | list[str],
    batch_size: int,
    features: dict[str, Any],
    reader: Callable[[], Any],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    feature_queue_capacity: int = 100,
    reader_num_threads: int = 1,
    num_enqueue_threads: int = 2,
    parse_fn: Callable[[Tensor], Tensor] | None = None,
    name: str | None = None,
    read_batch_size: int | None = None,
) -> dict[str, Any]:
    """Return a batch of parsed Examples. They are parsed on demand, so the feature queue's sizes have no effect."""
    options = randomize_input, num_epochs, queue_capacity, reader_num_threads, read_batch_size or batch_size
    return ops.parse_example(read_batch_examples(file_pattern, batch_size, reader, *options, parse_fn, name), features)


def read_batch_record_features(
    file_pattern: str | list[str],
    batch_size: int,
    features: dict[str, Any],
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    reader_num_threads: int = 1,
    name: str = "dequeue_record_examples",
) -> dict[str, Any]:
    """Do `read_batch_features` on TFRecord files."""
    arguments = file_pattern, batch_size, features, ops.TFRecordReader, randomize_input, num_epochs, queue_capacity
    return read_batch_features(*arguments, reader_num_threads=reader_num_threads, name=name)


def run_feeds(
    output_dict: dict[str, Any], feed_dicts: Iterable[Any], restore_checkpoint_path: str | None = None
) -> list[dict[str, Any]]:
    """Run `output_dict` once for each feed, in a new session with initialized or restored variables."""
    with graph_of(output_dict.values()).as_default(), Session() as session:
        if restore_checkpoint_path:
            train.Saver().restore(session, restore_checkpoint_path)
        else:
            session.run(ops.global_variables_initializer())
        session.run(train.Scaffold.default_local_init_op())
        coordinator = train.Coordinator()
        threads = train.start_queue_runners(session, coordinator)
        try:
            return [session.run(output_dict, feed_dict) for feed_dict in feed_dicts]
        finally:
            coordinator.request_stop()
            coordinator.join(threads)


def run_n(
    output_dict: dict[str, Any], feed_dict: Any = None, restore_checkpoint_path: str | None = None, n: int = 1
) -> list[dict[str, Any]]:
    """Do `run_feeds` with the same feed `n` times."""
    return run_feeds(output_dict, [feed_dict] * n, restore_checkpoint_path)


def infer(restore_checkpoint_path: str | None, output_dict: dict[str, Any], feed_dict: Any = None) -> dict[str, Any]:
    """Do `run_feeds` with one feed."""
    return run_feeds(output_dict, [feed_dict], restore_checkpoint_path)[0]
