"""Where CsvDataset finds the end of a record."""

import pytest

import tf1compat as tf
from tf1compat.formats import record_file


@pytest.mark.parametrize("chunk_size", [3, 4, 1000])
@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b'1,15" monitor\n2,b\n3,c"\n4,d', [b"b", b"d"]),
        (b'1,"15" monitor"\n2,b\n', [b"b"]),
        (b'1,"a\r\n""b"",\r\n"\r\n2,c\r\n', [b'a\r\n"b",\r\n', b"c"]),
        (b'\xef\xbb\xbf1,a\r2,""\r3,"unclosed\n4,d\n', [b"a", b"default"]),
    ],
    ids=["quote in a plain field", "quote in a quoted field", "line ends in a field", "unclosed quote"],
)
def test_a_bad_quote_invalidates_only_its_own_record(tmp_path, monkeypatch, chunk_size, content, expected):
    monkeypatch.setattr(record_file, "_CHUNK", chunk_size)
    (tmp_path / "data.csv").write_bytes(content)
    dataset = tf.data.experimental.CsvDataset(str(tmp_path / "data.csv"), [0, "default"])
    batches = dataset.apply(tf.data.experimental.ignore_errors()).batch(9)
    with tf.Session() as session:
        assert session.run(batches.make_one_shot_iterator().get_next())[1].tolist() == expected
