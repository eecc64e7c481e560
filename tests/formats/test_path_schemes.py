"""Every writer and reader takes `file://`, and refuses a remote scheme instead of writing a local directory."""

import pytest

import tf1compat as tf


def exchange_checkpoint(directory, session):
    saver = tf.train.Saver(sharded=True)
    saver.save(session, f"{directory}/model")
    saver.restore(session, tf.train.latest_checkpoint(directory))
    tf.train.import_meta_graph(f"{directory}/model.meta")


def exchange_saved_model(directory, session):
    tensors = {"x": tf.constant(1)}
    tf.saved_model.simple_save(session, f"{directory}/model", tensors, tensors)
    assert tf.saved_model.contains_saved_model(f"{directory}/model")


def exchange_records(directory, session):
    with tf.io.TFRecordWriter(f"{directory}/records") as writer:
        writer.write(b"record")
    dataset = tf.data.TFRecordDataset(tf.data.Dataset.list_files(f"{directory}/*")).cache(f"{directory}/cache")
    assert session.run(dataset.make_one_shot_iterator().get_next()) == b"record"


def exchange_file(directory, session):
    session.run(tf.write_file(f"{directory}/file", "text"))
    assert session.run(tf.read_file(f"{directory}/file")) == b"text"


def write_events(directory, session):
    tf.summary.FileWriter(directory).close()


@pytest.mark.parametrize(
    "use_directory", [exchange_checkpoint, exchange_saved_model, exchange_records, exchange_file, write_events]
)
def test_only_the_file_scheme_is_served(tmp_path, monkeypatch, use_directory):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "target").mkdir()
    with tf.Session() as session:
        session.run(tf.Variable(1.0).initializer)
        with pytest.raises(tf.errors.UnimplementedError, match="only local files"):
            use_directory("remote://bucket", session)
        use_directory((tmp_path / "target").as_uri(), session)
    assert [path.name for path in tmp_path.iterdir()] == ["target"]
    assert any((tmp_path / "target").iterdir())
