"""Tables that are read from files, changed and saved."""

import pytest

import tf1compat as tf

lookup = tf.contrib.lookup


def run(fetches):
    with tf.Session() as session:
        session.run(tf.tables_initializer())
        return session.run(fetches)


@pytest.mark.parametrize("content", [b"a\nb\n", b"a\nb", b"a\nb\n\n", b"a\r\nb\r\n", b"\xef\xbb\xbfa\nb\n"])
def test_vocabulary_reads_the_same_however_it_was_saved(tmp_path, content):
    path = tmp_path / "words"
    path.write_bytes(content)
    assert run(lookup.index_table_from_file(str(path)).lookup(tf.constant(["b", "a", "c"]))).tolist() == [1, 0, -1]
    assert tf.feature_column.categorical_column_with_vocabulary_file("k", str(path)).num_buckets == 2
    assert len(tf.get_collection(tf.GraphKeys.ASSET_FILEPATHS)) == 1


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"a\n\nb\n", {}, "line 2 is blank"),
        ("a\nb\n".encode("utf-16"), {}, "UTF-16"),
        (b"a\rb\r", {}, "CR"),
        (b"a\n", {"vocab_size": 2}, "has 1 lines"),
        (b"a\t1\nb\n", {"key_column_index": 0, "value_column_index": 1}, "line 2: There is no column 1"),
        (b"a\tx\n", {"key_column_index": 0, "value_column_index": 1}, "line 1: Could not convert"),
    ],
)
def test_bad_vocabulary_names_its_fault(tmp_path, content, options, cause):
    (tmp_path / "words").write_bytes(content)
    table = lookup.index_table_from_file(str(tmp_path / "words"), **options)
    with pytest.raises(tf.errors.InvalidArgumentError, match=cause):
        run(table.size())


def test_table_serves_a_dataset_map():
    table = lookup.index_table_from_tensor(["a", "b"])
    data = tf.data.Dataset.from_tensor_slices(["b a", "c b"]).map(lambda s: table.lookup(tf.string_split([s]).values))
    iterator = data.batch(2).make_initializable_iterator()
    with tf.Session() as session:
        session.run([tf.tables_initializer(), iterator.initializer])
        assert session.run(iterator.get_next()).tolist() == [[1, 0], [-1, 1]]


def test_mutable_tables_survive_a_checkpoint(tmp_path):
    tables = [
        lookup.MutableHashTable(tf.string, tf.int64, [0, 0]),
        lookup.MutableDenseHashTable(tf.string, tf.int64, [0, 0], "", "$", 4),
    ]
    keys, saver = tf.constant(list("abcde")), tf.train.Saver()
    with tf.Session() as session:
        session.run([table.insert(keys, [[n, -n] for n in range(1, 6)]) for table in tables])
        session.run([table.remove(tf.constant(["b", "z"])) for table in tables])
        path = saver.save(session, str(tmp_path / "model"))
    with tf.Session() as session:
        saver.restore(session, path)
        for table in tables:
            assert session.run(table.lookup(keys))[:, 1].tolist() == [-1, 0, -3, -4, -5]
            assert session.run(table.size()) == 4


def test_saver_takes_a_table_in_its_var_list(tmp_path):
    table = lookup.MutableHashTable(tf.string, tf.int64, 0, name="counts")
    with tf.Session() as session:
        session.run(table.insert(["a"], [3]))
        path = tf.train.Saver([table]).save(session, str(tmp_path / "model"))
    assert tf.train.load_variable(path, "counts-values").tolist() == [3]


def test_sessions_of_one_server_share_a_mutable_table():
    table, server = lookup.MutableHashTable(tf.string, tf.int64, 0), tf.train.Server.create_local_server()
    with tf.Session(server.target) as writer, tf.Session(server.target) as reader:
        writer.run(table.insert(["a"], [3]))
        assert reader.run(table.lookup("a")) == 3
