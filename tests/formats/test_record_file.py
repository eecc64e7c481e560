"""Record files: TF's bytes, streaming, and what damage does."""

import gzip
import struct
import tracemalloc
import zlib
from pathlib import Path

import numpy as np
import pytest

from tf1compat.formats.checksum import masked_crc
from tf1compat.formats.record_file import RecordWriter, read_records
from tf1compat.graph import errors

DATA = Path(__file__).parent / "data"
RECORDS = [b"first", b"", bytes(range(256))]
RECORD_ENDS = (21, 37, 309)
FILES = {"": "records.plain", "GZIP": "records.gzip", "ZLIB": "records.zlib"}
compressions = pytest.mark.parametrize("compression", FILES)


def write(path, records, compression=""):
    with RecordWriter(path, compression) as writer:
        for record in records:
            writer.write(record)
    return path


def read_until_damage(path, compression=""):
    good = []
    with pytest.raises(errors.DataLossError) as caught:
        good.extend(read_records(path, compression))
    return good, caught.value.message


@compressions
def test_tfs_files_read(compression):
    assert list(read_records(DATA / FILES[compression], compression)) == RECORDS


def test_we_write_tfs_bytes(tmp_path):
    expected = (DATA / "records.plain").read_bytes()
    assert write(tmp_path / "plain", RECORDS).read_bytes() == expected
    assert gzip.decompress(write(tmp_path / "gz", RECORDS, "GZIP").read_bytes()) == expected


@compressions
def test_records_of_any_size_cross_chunks(tmp_path, compression):
    random = np.random.default_rng(0)
    records = [random.bytes(size) for size in (262_100, 30, 900_000, 0, 7)] + [bytes(3_000_000)]
    assert list(read_records(write(tmp_path / "r", records, compression), compression)) == records


def test_joined_gzip_files_read_as_one(tmp_path):
    (tmp_path / "r").write_bytes((DATA / "records.gzip").read_bytes() * 2)
    assert list(read_records(tmp_path / "r", "GZIP")) == RECORDS * 2


@compressions
def test_every_cut_inside_a_record_raises_after_the_good_records(tmp_path, compression):
    content = (DATA / FILES[compression]).read_bytes()
    for size in range(1, len(content)):
        (tmp_path / "r").write_bytes(content[:size])
        available = len(zlib.decompressobj(zlib.MAX_WBITS + 32).decompress(content[:size])) if compression else size
        complete_count = sum(available >= end for end in RECORD_ENDS)
        if available in (0, *RECORD_ENDS):
            assert list(read_records(tmp_path / "r", compression)) == RECORDS[:complete_count]
        else:
            assert read_until_damage(tmp_path / "r", compression)[0] == RECORDS[:complete_count]


def test_every_changed_byte_is_reported_with_file_and_offset(tmp_path):
    content = (DATA / "records.plain").read_bytes()
    for position in range(len(content)):
        (tmp_path / "r").write_bytes(content[:position] + bytes([content[position] ^ 4]) + content[position + 1 :])
        good, message = read_until_damage(tmp_path / "r")
        count = (position >= 21) + (position >= 37)
        assert good == RECORDS[:count]
        assert f"{tmp_path / 'r'} at offset {(0, 21, 37)[count]}:" in message


def test_zeros_after_a_compressed_stream_are_skipped(tmp_path):
    (tmp_path / "r").write_bytes((DATA / "records.gzip").read_bytes() + bytes(20))
    assert list(read_records(tmp_path / "r", "GZIP")) == RECORDS


def test_a_bad_gzip_trailer_comes_after_the_records(tmp_path):
    (tmp_path / "r").write_bytes((DATA / "records.gzip").read_bytes()[:-8] + bytes(8))
    assert read_until_damage(tmp_path / "r", "GZIP")[0] == RECORDS


@pytest.mark.parametrize("compression", ["", "GZIP"])
def test_a_false_length_takes_no_memory(tmp_path, compression):
    length = struct.pack("<Q", 2**40)
    content = length + struct.pack("<I", masked_crc(length)) + bytes(20_000_000)
    (tmp_path / "r").write_bytes(gzip.compress(content, 1) if compression else content)
    tracemalloc.start()
    read_until_damage(tmp_path / "r", compression)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000


def test_a_forgotten_compression_type_is_named():
    assert "looks compressed" in read_until_damage(DATA / "records.gzip")[1]


def test_a_writer_that_is_never_closed_finishes_its_file(tmp_path):
    RecordWriter(tmp_path / "r", "GZIP").write(b"a")
    assert list(read_records(tmp_path / "r", "GZIP")) == [b"a"]


def test_missing_files_raise_tfs_error(tmp_path):
    with pytest.raises(errors.NotFoundError):
        next(read_records(tmp_path / "absent"))
    with pytest.raises(errors.NotFoundError):
        RecordWriter(tmp_path / "absent/r")
