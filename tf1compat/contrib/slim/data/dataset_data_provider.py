"""`slim.dataset_data_provider`: reads and decodes a Dataset."""

from typing import Any

from tf1compat.contrib.slim.data.data_provider import DataProvider
from tf1compat.contrib.slim.data.parallel_reader import parallel_read


class DatasetDataProvider(DataProvider):
    """Provides the decoded items of a Dataset's records, and each record's key."""

    def __init__(
        self,
        dataset: Any,
        num_readers: int = 1,
        reader_kwargs: Any = None,
        shuffle: bool = True,
        num_epochs: int | None = None,
        common_queue_capacity: int = 256,
        common_queue_min: int = 128,
        record_key: str = "record_key",
        seed: int | None = None,
        scope: str | None = None,
    ) -> None:
        items = list(dataset.decoder.list_items())
        if record_key in items:
            raise ValueError(f"The decoder has an item named '{record_key}': pass another record_key.")
        key, record = parallel_read(
            dataset.data_sources,
            dataset.reader,
            num_epochs,
            num_readers,
            reader_kwargs,
            shuffle,
            None,
            common_queue_capacity,
            common_queue_min,
            seed,
            scope,
        )
        tensors = dict(zip(items, dataset.decoder.decode(record, items)))
        super().__init__({**tensors, record_key: key}, dataset.num_samples)
