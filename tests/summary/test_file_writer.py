"""Event files, and what summaries cost a training step."""

import pytest

import tf1compat as tf
from tf1compat.runtime.execution.region import Region
from tf1compat.runtime.policy import forced_tier


def events(folder):
    return [list(tf.train.summary_iterator(path))[1:] for path in sorted(folder.iterdir())]


def manual(value):
    return tf.Summary(value=[tf.Summary.Value(tag="a", simple_value=value)])


def test_events_are_readable_without_a_flush(tmp_path):
    writer = tf.summary.FileWriter(tmp_path)
    writer.add_summary(manual(1), 4.0)
    writer.add_session_log(tf.SessionLog(status=tf.SessionLog.START), 5)
    writer.add_run_metadata(tf.RunMetadata(), "run")
    (found,) = events(tmp_path)
    kinds = [(event.step, event.WhichOneof("what")) for event in found]
    assert kinds == [(4, "summary"), (5, "session_log"), (0, "tagged_run_metadata")]
    with pytest.raises(ValueError, match="'run'"):
        writer.add_run_metadata(tf.RunMetadata(), "run")


def test_two_writers_of_one_directory_lose_nothing(tmp_path):
    for value, writer in enumerate([tf.summary.FileWriter(tmp_path), tf.train.SummaryWriter(tmp_path)]):
        writer.add_summary(manual(value))
    assert [[event.summary for event in found] for found in events(tmp_path)] == [[manual(0)], [manual(1)]]


def test_a_closed_writer_warns_until_it_is_reopened(tmp_path):
    with tf.summary.FileWriter(tmp_path) as writer:
        pass
    with pytest.warns(UserWarning, match="closed"):
        writer.add_summary(manual(1))
    writer.reopen()
    writer.add_summary(manual(2))
    assert [len(found) for found in events(tmp_path)] == [0, 1]


def test_the_graph_is_written_with_its_shapes(tmp_path):
    tf.placeholder(tf.float32, [None, 3], name="x")
    writer = tf.summary.FileWriterCache.get(str(tmp_path))
    assert tf.summary.FileWriterCache.get(str(tmp_path)) is writer
    tf.summary.FileWriterCache.clear()
    ((graph, meta_graph),) = events(tmp_path)
    (node,) = tf.GraphDef.FromString(graph.graph_def).node
    assert [dim.size for dim in node.attr["_output_shapes"].list.shape[0].dim] == [-1, 3]
    assert tf.MetaGraphDef.FromString(meta_graph.meta_graph_def).graph_def.node[0] == node


def test_the_names_from_before_1_0_use_their_tags_as_they_stand():
    with tf.name_scope("scope"):
        tf.scalar_summary(["a b", "c"], [1.0, 2.0])
        tf.histogram_summary("h", [1.0])
        tf.image_summary("i", tf.ones([2, 1, 1, 3]), max_images=1)
    summary = tf.Summary.FromString(tf.Session().run(tf.merge_all_summaries()))
    assert [value.tag for value in summary.value] == ["a b", "c", "h", "i/image"]


def test_summaries_do_not_split_a_training_step():
    x, w = tf.placeholder(tf.float32, [2, 2]), tf.Variable(tf.ones([2, 2]))
    hidden = tf.tanh(x @ w)
    loss = tf.reduce_sum(hidden)
    optimizer = tf.train.GradientDescentOptimizer(0.1)
    pairs = optimizer.compute_gradients(loss)
    for name, tensor in {"weights": w, "hidden": hidden, "gradient": pairs[0][0]}.items():
        tf.summary.histogram(name, tensor)
    tf.summary.scalar("loss", loss)
    fetches = [optimizer.apply_gradients(pairs), tf.summary.merge_all()]
    with tf.Session() as sess, forced_tier("compiled"):
        sess.run(w.initializer)
        sess.run(fetches, {x: [[1, 0], [0, 1]]})
        parts = list(sess._plans.values())[-1].executor.stages
    assert sum(isinstance(part, Region) for part in parts) == 1


def test_the_projector_config_is_written_beside_the_events(tmp_path):
    projector = tf.contrib.tensorboard.plugins.projector
    config = projector.ProjectorConfig()
    config.embeddings.add().tensor_name = "table:0"
    projector.visualize_embeddings(tf.summary.FileWriter(tmp_path), config)
    assert (tmp_path / "projector_config.pbtxt").read_text().split() == [
        "embeddings",
        "{",
        "tensor_name:",
        '"table:0"',
        "}",
    ]
