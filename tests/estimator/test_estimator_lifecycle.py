"""Estimators around a model whose numbers are known: each step adds one to `w`, and the loss is (w - 2)²."""

import json
import os

import numpy as np
import pytest

import tf1compat as tf


def model_fn(features, labels, mode):
    w = tf.get_variable("w", initializer=0.0)
    train_op = tf.group(w.assign_add(1), tf.train.get_global_step().assign_add(1))
    return tf.estimator.EstimatorSpec(mode, {"y": features["x"] * w}, (w - 2) ** 2, train_op)


def endless():
    return {"x": tf.ones([2])}, tf.zeros([2])


def receiver():
    x = tf.placeholder(tf.float32, [None])
    return tf.estimator.export.ServingInputReceiver({"x": x}, x)


@pytest.fixture
def estimator(tmp_path):
    return tf.estimator.Estimator(model_fn, tmp_path, tf.estimator.RunConfig(save_checkpoints_steps=1))


def test_best_exporter_keeps_the_lowest_loss_and_early_stopping_ends_the_run(estimator):
    stop = tf.estimator.experimental.stop_if_no_decrease_hook(estimator, "loss", 2, None, 0, None, 1)
    best = tf.estimator.BestExporter("best", receiver, exports_to_keep=1)
    result, _ = tf.estimator.train_and_evaluate(
        estimator,
        tf.estimator.TrainSpec(endless, 50, [stop]),
        tf.estimator.EvalSpec(endless, 1, exporters=best, throttle_secs=0),
    )
    assert result["global_step"] == 4
    (export,) = tf.gfile.Glob(os.path.join(estimator.model_dir, "export", "best", "*"))
    assert tf.contrib.predictor.from_saved_model(export)({"input": [10]})["y"] == [20]


def test_a_paused_prediction_leaves_the_default_graph_alone(estimator):
    graph, predictions = tf.get_default_graph(), estimator.train(endless, steps=3).predict(endless)
    assert next(predictions) == {"y": 3}
    assert tf.get_default_graph() is graph
    predictions.close()


def test_added_metrics_and_forwarded_features_appear(estimator):
    estimator.train(endless, steps=3)
    extended = tf.estimator.add_metrics(estimator, lambda predictions: {"y": tf.metrics.mean(predictions["y"])})
    assert extended.evaluate(endless, 1) == {"y": 3, "loss": 1, "global_step": 3}
    assert next(tf.contrib.estimator.forward_features(estimator).predict(endless)) == {"x": 1, "y": 3}


@pytest.mark.parametrize("rows", [0, 7, 1300])
def test_shuffled_epochs_give_each_row_equally_often(rows):
    batch = tf.estimator.inputs.numpy_input_fn(np.arange(rows), batch_size=64, num_epochs=2, shuffle=True)()
    seen = []
    with tf.train.MonitoredSession() as session:
        while not session.should_stop():
            seen += session.run(batch).tolist()
    assert sorted(seen) == sorted(2 * list(range(rows)))


def test_warm_start_follows_words_into_a_new_vocabulary(tmp_path):
    (tmp_path / "old").write_text("a\nb\nc\n")
    (tmp_path / "new").write_bytes(b"c\r\nz\r\na\r\n")
    with tf.Session(graph=tf.Graph()) as session:
        session.run(tf.Variable([[1.0], [2.0], [3.0]], name="e").initializer)
        path = tf.train.Saver().save(session, str(tmp_path / "model"))
    table = tf.get_variable("e", [4, 1], partitioner=tf.fixed_size_partitioner(2))
    info = tf.train.VocabInfo(str(tmp_path / "new"), 3, 1, str(tmp_path / "old"), -1, tf.constant_initializer(9))
    tf.train.warm_start(path, var_name_to_vocab_info={"e": info})
    whole = tf.convert_to_tensor(table)
    with tf.train.MonitoredSession() as session:
        assert session.run(whole).tolist() == [[3], [9], [1], [9]]


@pytest.mark.parametrize(
    ("kind", "index", "expected"),
    [
        ("chief", 0, (True, "grpc://c:1", 0, 1, 3)),
        ("worker", 1, (False, "grpc://w:2", 2, 1, 3)),
        ("ps", 0, (False, "grpc://p:1", 3, 1, 3)),
        ("evaluator", 0, (False, "", None, 0, 0)),
    ],
)
def test_run_config_finds_its_task_in_tf_config(monkeypatch, kind, index, expected):
    cluster = {"ps": ["p:1"], "worker": ["w:1", "w:2"], "chief": ["c:1"]}
    monkeypatch.setenv("TF_CONFIG", json.dumps({"cluster": cluster, "task": {"type": kind, "index": index}}))
    config = tf.estimator.RunConfig()
    names = ("is_chief", "master", "global_id_in_cluster", "num_ps_replicas", "num_worker_replicas")
    assert tuple(getattr(config, name) for name in names) == expected


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda e: e.train(endless, steps=1, max_steps=2), ValueError, "not both"),
        (lambda e: e.train(endless, hooks=[print]), TypeError, "SessionRunHook"),
        (lambda e: e.export_saved_model(e.model_dir, receiver), ValueError, "trained model"),
        (lambda e: next(e.predict(endless, ["z"])), ValueError, "keys"),
        (lambda e: e.config.replace(master="x"), ValueError, "settings"),
        (lambda e: e.config.replace(train_distribute=object()), NotImplementedError, "train_distribute"),
        (lambda e: tf.estimator.Estimator(lambda inputs: None), ValueError, "features"),
        (lambda e: tf.estimator.EstimatorSpec("train", loss=tf.constant(1.0)), ValueError, "train_op"),
        (lambda e: tf.contrib.tpu.TPUEstimator(model_fn), NotImplementedError, "use_tpu=False"),
    ],
)
def test_misuse_is_refused_with_its_cause(estimator, call, error, words):
    with pytest.raises(error, match=words):
        call(estimator)


@pytest.mark.parametrize("label", [-1, 3])
def test_a_label_outside_the_classes_stops_training(tmp_path, label):
    with pytest.raises(tf.errors.InvalidArgumentError):
        tf.estimator.BaselineClassifier(tmp_path, 3).train(lambda: (endless()[0], tf.constant([0, label])), steps=1)
