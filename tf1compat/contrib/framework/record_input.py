"""Shuffled batches of serialized records."""

from tf1compat import data, gfile, ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.io.record_files import TFRecordOptions


class RecordInput:
    """Reads the TFRecord files that match `file_pattern` endlessly, in an order other than TF's."""

    def __init__(
        self,
        file_pattern: str,
        batch_size: int = 1,
        buffer_size: int = 1,
        parallelism: int = 1,
        shift_ratio: float = 0,
        seed: int = 0,
        name: str | None = None,
        batches: int | None = None,
        compression_type: int | None = None,
    ) -> None:
        self._file_pattern, self._batch_size, self._buffer_size = file_pattern, batch_size, buffer_size
        self._shift_ratio, self._seed, self._name, self._batches = shift_ratio, seed, name, batches
        self._compression = TFRecordOptions.get_compression_type_string(compression_type)

    def get_yield_op(self) -> Tensor | list[Tensor]:
        """Return a batch of records, or a list of `batches` of them."""
        if not (paths := sorted(gfile.Glob(self._file_pattern))):
            raise ValueError(f"No files match {self._file_pattern}.")
        shift, count = int(self._shift_ratio * len(paths)), self._batches or 1
        with name_scope(self._name, "RecordInput"):
            records = data.TFRecordDataset(paths[shift:] + paths[:shift], self._compression)
            batches = (
                records.shuffle(self._buffer_size, self._seed or None).repeat().batch(self._batch_size * count, True)
            )
            batch = data.make_one_shot_iterator(batches).get_next()
            return batch if self._batches is None else ops.split(batch, count)
