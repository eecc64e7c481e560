"""Records and their parsers: exchange with TensorFlow, damage, and fuzzing against independent parsers."""

import csv
import io
import itertools
import subprocess

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tf1compat as tf
from tf1compat.kernels.io import csv_text, example_wire, splitting

KINDS = {"bytes_list": np.dtype(object), "float_list": np.dtype(np.float32), "int64_list": np.dtype(np.int64)}
VALUES = {"bytes_list": st.binary(max_size=200), "float_list": st.floats(width=32, allow_nan=False)}
VALUES["int64_list"] = st.integers(-(2**63), 2**63 - 1) | st.integers(0, 300)
FEATURES = st.fixed_dictionaries({}, optional={kind: st.lists(VALUES[kind], max_size=40) for kind in KINDS})


def serialized(features):
    entries = {kind: tf.train.Feature(**{kind: {"value": values}}) for kind, values in features.items()}
    return tf.train.Example(features={"feature": entries}).SerializeToString()


def parsed(records):
    """Parse a few records by protobuf, and check that many copies of them, which NumPy parses, give the same."""
    columns = parsed_by_protobuf(records)
    many = example_wire.read_features(records * 100, [kind.encode() for kind in KINDS], list(KINDS.values()))
    for few, all_of_them in zip(flat(columns), flat(many)):
        np.testing.assert_array_equal(np.tile(few, 100), all_of_them)
    return columns


def parsed_by_protobuf(records):
    found = example_wire.find_features(records, [kind.encode() for kind in KINDS])
    return [example_wire.decode_features(column, dtype, b"key") for column, dtype in zip(found, KINDS.values())]


@settings(max_examples=40)
@given(st.lists(FEATURES, max_size=4))
def test_bulk_parsing_finds_what_was_written(examples):
    for kind, (values, counts) in zip(KINDS, parsed([serialized(features) for features in examples])):
        assert values.tolist() == [value for features in examples for value in features.get(kind, [])]
        assert counts.tolist() == [len(features[kind]) if kind in features else -1 for features in examples]


@settings(max_examples=150)
@given(st.integers(0, 80), st.integers(0, 3), st.binary(max_size=6))
def test_a_damaged_example_is_refused_or_leaves_its_neighbours_alone(place, removed, inserted):
    good = serialized({"bytes_list": [b"abc"], "float_list": [0.5, 2], "int64_list": [1, -1, 300]})
    records = [good, good[:place] + inserted + good[place + (len(inserted) if removed > 2 else removed) :], good]
    try:
        parsed_by_protobuf(records)
    except tf.errors.InvalidArgumentError:
        with pytest.raises(tf.errors.InvalidArgumentError):
            example_wire.read_features(records * 50, [kind.encode() for kind in KINDS], list(KINDS.values()))
        return
    for (values, counts), (wanted, _) in zip(parsed(records), parsed([good])):
        assert values[: counts[0]].tolist() == values[-counts[2] :].tolist() == wanted.tolist()


def in_chunks(monkeypatch, module, content, size):
    chunks = [content[start : start + size] for start in range(0, len(content), size)]
    monkeypatch.setattr(module, "read_chunks", lambda *_: iter(chunks))


def flat(batches):
    return list(itertools.chain.from_iterable(batches))


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.text('a,"\r\n ', max_size=4), min_size=2, max_size=2), max_size=4),
    st.sampled_from(["\r\n", "\n"]),
    st.integers(1, 9),
)
def test_csv_reads_what_the_standard_library_writes_however_it_is_cut(rows, ending, size):
    text = io.StringIO()
    csv.writer(text, lineterminator=ending, quoting=csv.QUOTE_MINIMAL if ending == "\r\n" else csv.QUOTE_ALL).writerows(
        rows
    )
    with pytest.MonkeyPatch.context() as monkeypatch:
        in_chunks(monkeypatch, csv_text, text.getvalue().encode(), size)
        records = flat(csv_text.read_csv_records(b"", "", b",", True))
    columns = csv_text.parse_records(records, [np.array([b""], object)] * 2, b",", True, b"", ())
    assert [[field.decode() for field in row] for row in zip(*columns)] == rows


NUMBERS = st.integers(-(10**19), 10**19).map(str) | st.builds(
    "{:.{}f}".format, st.floats(-1e9, 1e9), st.integers(0, 14)
)
FIELDS = NUMBERS | st.text('17.e-x,"\n_ \0\xe9', max_size=4)


@settings(max_examples=150)
@given(
    st.lists(st.lists(FIELDS, min_size=2, max_size=3).map(",".join).map(str.encode), min_size=1, max_size=2),
    st.sampled_from([(), (0, 1)]),
    st.tuples(*[st.sampled_from(["int32", "int64", "float32", "float64", "O"])] * 2),
)
def test_any_csv_text_gives_the_same_result_or_refusal_in_bulk(records, selected, dtypes):
    def outcome(copies):
        try:
            columns = csv_text.parse_records(
                records * copies, [np.array([5], d) for d in dtypes], b",", True, b"7", selected
            )
        except tf.errors.InvalidArgumentError:
            return None
        return [column[-len(records) :].tolist() for column in columns]

    assert outcome(1) == outcome(100)


@settings(max_examples=150)
@given(st.text("ab\r\n", max_size=20).map(str.encode), st.integers(1, 7), st.tuples(*[st.integers(1, 4)] * 4))
def test_lines_and_fixed_records_do_not_depend_on_chunks(content, size, layout):
    length, header, footer, hop = layout
    with pytest.MonkeyPatch.context() as monkeypatch:
        in_chunks(monkeypatch, splitting, content, size)
        assert flat(splitting.read_lines(b"")) == content.replace(b"\r", b"").splitlines()
        records = flat(splitting.read_fixed_length(b"", *layout, "", exact=False))
    assert records == [content[i : i + length] for i in range(header, len(content) - footer - length + 1, hop)]


def first(dataset):
    with tf.Session() as session:
        return session.run(dataset.make_one_shot_iterator().get_next())


def test_a_spreadsheets_csv_reads_as_the_clean_one_or_is_told_why_not(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(b"\xef\xbb\xbfn,s\r\n1,a\r\n\r\n2,b\r\n\r\n")
    batch = first(tf.data.experimental.make_csv_dataset(str(path), 5, num_epochs=1, shuffle=False))
    assert {name: column.tolist() for name, column in batch.items()} == {"n": [1, 2], "s": [b"a", b"b"]}
    lines = tf.data.TextLineDataset(str(path))
    for skipped, cause in ((0, "byte order mark"), (2, "blank")):
        with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
            first(lines.skip(skipped).map(lambda line: tf.decode_csv(line, [0, ""])))


@pytest.mark.parametrize("through_queue", [False, True])
def test_a_cut_file_gives_its_good_records_and_then_the_place_of_the_damage(tmp_path, through_queue):
    path = tmp_path / "cut.tfrecord"
    with tf.io.TFRecordWriter(str(path)) as writer:
        for record in ("one", "two", "three"):
            writer.write(record)
    path.write_bytes(path.read_bytes()[:-2])
    if through_queue:
        fetch = tf.train.batch([tf.TFRecordReader().read(tf.train.string_input_producer([str(path)])).value], 2)
    else:
        fetch = tf.data.TFRecordDataset(str(path)).batch(2).make_one_shot_iterator().get_next()
    with tf.Session() as session:
        tf.train.start_queue_runners()
        assert session.run(fetch).tolist() == [b"one", b"two"]
        with pytest.raises(tf.errors.DataLossError, match=r"cut\.tfrecord at offset 38"):
            session.run(fetch)


NEGATE_IN_TENSORFLOW = """
import tensorflow as tf
for kind in ("", "GZIP", "ZLIB"):
    with tf.io.TFRecordWriter("theirs" + kind, kind) as writer:
        for record in tf.io.tf_record_iterator("ours" + kind, tf.io.TFRecordOptions(kind)):
            example = tf.train.Example.FromString(record)
            values = example.features.feature["int64_list"].int64_list.value
            values[:] = [-value for value in values]
            writer.write(example.SerializeToString())
"""


def test_records_pass_both_ways_with_tensorflow(tmp_path, tf115_python):
    kinds, numbers = ("", "GZIP", "ZLIB"), np.arange(3000).reshape(-1, 2) ** 5
    for kind in kinds:
        with tf.io.TFRecordWriter(str(tmp_path / f"ours{kind}"), kind) as writer:
            for row in numbers:
                writer.write(serialized({"int64_list": row}))
    subprocess.run([tf115_python, "-c", NEGATE_IN_TENSORFLOW], cwd=tmp_path, check=True, capture_output=True)
    for kind in kinds:
        records = tf.data.TFRecordDataset(str(tmp_path / f"theirs{kind}"), kind).batch(len(numbers))
        batch = first(records.map(lambda r: tf.parse_example(r, {"int64_list": tf.FixedLenFeature([2], tf.int64)})))
        np.testing.assert_array_equal(batch["int64_list"], -numbers)


def outcome_of(parse):
    try:
        return [(values.tobytes() if values.dtype != object else values.tolist(), list(n)) for values, n in parse()]
    except tf.errors.InvalidArgumentError:
        return None


@settings(max_examples=300)
@given(
    st.integers(0, 200),
    st.integers(0, 255),
    st.sampled_from([0, 99]),
    st.sets(st.sampled_from(list(KINDS)), min_size=1),
)
def test_records_of_one_length_parse_as_protobuf_parses_them_whichever_byte_differs(place, byte, which, kinds):
    values = {"bytes_list": [b"a\0c\0"], "float_list": [0.5, 2], "int64_list": [1, 300, 7]}
    records = [serialized({kind: values[kind] for kind in sorted(kinds)})] * 100
    changed = bytearray(records[0])
    changed[place % len(changed)] = byte
    records[which] = bytes(changed)
    found = outcome_of(lambda: example_wire.read_features(records, [k.encode() for k in KINDS], list(KINDS.values())))
    assert found == outcome_of(lambda: parsed_by_protobuf(records))


def test_a_quoted_field_that_a_line_reader_has_cut_is_told_why(tmp_path):
    (tmp_path / "table.csv").write_bytes(b'1,"two\nlines"\n')
    with pytest.raises(tf.errors.InvalidArgumentError, match="spans lines"):
        first(tf.data.TextLineDataset(str(tmp_path / "table.csv")).map(lambda line: tf.decode_csv(line, [0, ""])))
