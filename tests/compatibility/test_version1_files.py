"""Files that tf1compat 0.1.0 wrote load, and training or iteration continues as it does in TF 1.15."""

import json
import tarfile
from pathlib import Path

import pytest
from google.protobuf import text_format

import tf1compat as tf
from tests.compatibility import programs

DATA_DIRECTORY = Path(__file__).with_name("data")
EXPECTED = json.loads((DATA_DIRECTORY / "expected.json").read_text())


@pytest.fixture(scope="module")
def extracted_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("version1")
    with tarfile.open(DATA_DIRECTORY / "version1.tar.xz") as archive:
        archive.extractall(directory, filter="data")
    return directory


@pytest.fixture
def session(extracted_directory, monkeypatch):
    monkeypatch.chdir(extracted_directory)
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def assert_training_continues(session, loss, train_op, name):
    assert programs.run_steps(session, loss, train_op) == pytest.approx(EXPECTED[name], rel=1e-4)


def read_lists(session, element):
    return [value.tolist() for value in programs.read_remaining(tf, session, element)]


@pytest.mark.parametrize("name", programs.MODELS)
def test_an_imported_meta_graph_continues_training(session, name):
    tf.train.import_meta_graph(f"{name}/model.meta").restore(session, tf.train.latest_checkpoint(name))
    assert_training_continues(session, *tf.get_collection("step"), name)


def test_a_rebuilt_model_restores_its_checkpoint(session):
    loss, train_op = programs.build_dynamic_rnn(tf)
    tf.train.Saver().restore(session, "dynamic_rnn/model")
    assert_training_continues(session, loss, train_op, "dynamic_rnn")


def test_a_text_graph_def_continues_training(session):
    tf.import_graph_def(text_format.Parse(Path("control_flow/graph.pbtxt").read_text(), tf.GraphDef()), name="")
    session.run("save/restore_all", {"save/Const:0": "control_flow/model"})
    assert_training_continues(session, "add_1:0", "GradientDescent", "control_flow")


def test_a_saved_model_continues_training(session):
    signature = tf.saved_model.load(session, ["train"], "saved_model").signature_def["loss"]
    assert_training_continues(session, signature.outputs["loss"].name, tf.get_collection("step")[1], "control_flow")


def test_an_object_based_checkpoint_continues_training(session):
    loss, train_op, checkpoint = programs.build_tracked_model(tf)
    manager = tf.train.CheckpointManager(checkpoint, "objects", max_to_keep=1)
    checkpoint.restore(manager.latest_checkpoint).assert_consumed().run_restore_ops()
    assert_training_continues(session, loss, train_op, "objects")


@pytest.mark.parametrize("name", programs.PIPELINES)
def test_an_imported_pipeline_runs_and_resumes(session, name):
    saver = tf.train.import_meta_graph(f"{name}/iterator.meta")
    initializer, element, one_shot_element = tf.get_collection("pipeline")
    assert read_lists(session, one_shot_element) == EXPECTED[name]
    session.run(initializer)
    saver.restore(session, f"{name}/iterator")
    assert read_lists(session, element) == EXPECTED[name][programs.CONSUMED_COUNT :]


def resume_pipeline(session, name, dataset):
    initializer, element, saver = programs.build_saveable_iterator(tf, dataset)
    session.run(initializer)
    saver.restore(session, f"{name}/iterator")
    return read_lists(session, element)


@pytest.mark.parametrize("name", programs.PIPELINES)
def test_a_rebuilt_pipeline_resumes_mid_epoch(session, name):
    assert resume_pipeline(session, name, programs.PIPELINES[name](tf)) == EXPECTED[name][programs.CONSUMED_COUNT :]


def test_an_unseeded_shuffle_resumes_in_the_order_that_it_was_saved_with(session):
    saved_order = json.loads(Path("expected.json").read_text())["unseeded"]
    remaining = resume_pipeline(session, "unseeded", programs.build_unseeded_shuffle(tf))
    assert remaining == saved_order[programs.CONSUMED_COUNT :]


def test_a_cache_file_supplies_the_elements(session):
    element = tf.data.make_one_shot_iterator(programs.build_cached_dataset(tf, count=0)).get_next()
    values = programs.read_remaining(tf, session, element)
    assert [(index, text, vector.tolist(), dense.tolist()) for index, text, vector, dense in values] == [
        (index, b"%d" % index, list(range(index)), [0] * index + [index] + [0] * (7 - index)) for index in range(5)
    ]
