"""Readers: each takes file names from a queue, and gives records."""

from typing import Any

from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.io.record_files import TFRecordOptions
from tf1compat.ops.raw_ops import raw


class ReaderBase:
    """A position in a sequence of files, which lives in a session."""

    def __init__(self, reader_ref: Tensor, supports_serialize: bool = False) -> None:
        self._reader_ref, self._supports_serialize = reader_ref, supports_serialize

    @property
    def reader_ref(self) -> Tensor:
        return self._reader_ref

    @property
    def supports_serialize(self) -> bool:
        return self._supports_serialize

    def _call(self, op_type: str, name: str | None, *inputs: Any) -> Any:
        version = "V2" if self._reader_ref.dtype is dtypes.resource else ""
        return getattr(raw, op_type + version)(self._reader_ref, *inputs, name=name)

    def read(self, queue: Any, name: str | None = None) -> Any:
        """Return the key and the value of the next record."""
        return self._call("ReaderRead", name, getattr(queue, "queue_ref", queue))

    def read_up_to(self, queue: Any, num_records: Any, name: str | None = None) -> Any:
        """Return the keys and values of at most `num_records` records, all from one file."""
        return self._call("ReaderReadUpTo", name, getattr(queue, "queue_ref", queue), num_records)

    def num_records_produced(self, name: str | None = None) -> Tensor:
        """Count the records read so far."""
        return self._call("ReaderNumRecordsProduced", name)

    def num_work_units_completed(self, name: str | None = None) -> Tensor:
        """Count the files finished so far."""
        return self._call("ReaderNumWorkUnitsCompleted", name)

    def serialize_state(self, name: str | None = None) -> Tensor:
        """Return the reader's position as a string."""
        return self._call("ReaderSerializeState", name)

    def restore_state(self, state: Any, name: str | None = None) -> Operation:
        """Go back to a position from `serialize_state`."""
        return self._call("ReaderRestoreState", name, state)

    def reset(self, name: str | None = None) -> Operation:
        """Forget the open file and the counts."""
        return self._call("ReaderReset", name)


class WholeFileReader(ReaderBase):
    """Gives each file as one record."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(raw.WholeFileReaderV2(name=name), supports_serialize=True)


class IdentityReader(ReaderBase):
    """Gives each name in the queue as both key and value."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(raw.IdentityReaderV2(name=name), supports_serialize=True)


class TextLineReader(ReaderBase):
    """Gives lines, without their ends."""

    def __init__(self, skip_header_lines: int | None = None, name: str | None = None) -> None:
        super().__init__(raw.TextLineReaderV2(skip_header_lines=skip_header_lines, name=name))


class FixedLengthRecordReader(ReaderBase):
    """Gives records of `record_bytes` bytes."""

    def __init__(
        self,
        record_bytes: int,
        header_bytes: int | None = None,
        footer_bytes: int | None = None,
        hop_bytes: int | None = None,
        name: str | None = None,
        encoding: str | None = None,
    ) -> None:
        sizes = {"header_bytes": header_bytes, "footer_bytes": footer_bytes, "hop_bytes": hop_bytes}
        super().__init__(
            raw.FixedLengthRecordReaderV2(record_bytes=record_bytes, **sizes, encoding=encoding, name=name)
        )


class TFRecordReader(ReaderBase):
    """Gives the records of TFRecord files."""

    def __init__(self, name: str | None = None, options: Any = None) -> None:
        compression = TFRecordOptions.get_compression_type_string(options)
        super().__init__(raw.TFRecordReaderV2(compression_type=compression, name=name))
