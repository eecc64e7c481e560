"""`tf.python_io`: TFRecord files, read and written straight from Python."""

import zlib
from collections.abc import Iterator
from typing import Any

from tf1compat.formats.record_file import RecordWriter, read_records


class TFRecordCompressionType:
    """The ways in which a record file may be compressed."""

    NONE, ZLIB, GZIP = range(3)


class TFRecordOptions:
    """A compression type, and zlib's settings for it."""

    compression_type_map = {
        TFRecordCompressionType.NONE: "",
        TFRecordCompressionType.ZLIB: "ZLIB",
        TFRecordCompressionType.GZIP: "GZIP",
    }

    def __init__(
        self,
        compression_type: Any = None,
        flush_mode: int | None = None,
        input_buffer_size: int | None = None,
        output_buffer_size: int | None = None,
        window_bits: int | None = None,
        compression_level: int | None = None,
        compression_method: int | None = None,
        mem_level: int | None = None,
        compression_strategy: int | None = None,
    ) -> None:
        self.get_compression_type_string(compression_type)
        self.compression_type, self.flush_mode = compression_type, flush_mode
        self.input_buffer_size, self.output_buffer_size = input_buffer_size, output_buffer_size
        self.window_bits, self.compression_level = window_bits, compression_level
        self.compression_method, self.mem_level = compression_method, mem_level
        self.compression_strategy = compression_strategy

    @classmethod
    def get_compression_type_string(cls, options: Any) -> str:
        """Return "", "ZLIB" or "GZIP" for options, a TFRecordCompressionType or such a string."""
        while isinstance(options, TFRecordOptions):
            options = options.compression_type
        name = cls.compression_type_map.get(options, options or "")
        if name not in cls.compression_type_map.values():
            raise ValueError(f'Not a valid compression_type: "{options}"')
        return name


class TFRecordWriter(RecordWriter):
    """Writes a TFRecord file."""

    def __init__(self, path: Any, options: Any = None) -> None:
        options = options if isinstance(options, TFRecordOptions) else TFRecordOptions(options)
        compression = options.get_compression_type_string(options)
        usual_window = zlib.MAX_WBITS + 16 * (compression == "GZIP")
        if options.window_bits not in (None, usual_window) or options.compression_method not in (None, zlib.DEFLATED):
            raise NotImplementedError(
                "tf1compat writes records with the default window_bits and compression_method only."
            )
        settings = {
            "level": options.compression_level,
            "mem_level": options.mem_level,
            "strategy": options.compression_strategy,
        }
        super().__init__(path, compression, **{k: v for k, v in settings.items() if v is not None})

    def write(self, record: bytes | str) -> None:
        """Append one record."""
        super().write(record.encode() if isinstance(record, str) else record)


def tf_record_iterator(path: Any, options: Any = None) -> Iterator[bytes]:
    """Yield the records of a TFRecord file."""
    return read_records(path, TFRecordOptions.get_compression_type_string(options))
