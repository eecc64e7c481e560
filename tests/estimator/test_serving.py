"""An exported canned model answers serialised Examples."""

import numpy as np
import pytest

import tf1compat as tf


def test_a_classifier_trained_serves_examples_as_it_predicts(tmp_path):
    columns, x = [tf.feature_column.numeric_column("x")], {"x": np.array([1.0, -2.0])}
    rows = tf.estimator.inputs.numpy_input_fn(x, np.array([1, 0]), shuffle=False)
    model = tf.estimator.DNNClassifier([2], columns, tmp_path, dropout=0.5).train(rows)
    spec = tf.feature_column.make_parse_example_spec(columns)
    export = model.export_saved_model(tmp_path, tf.estimator.export.build_parsing_serving_input_receiver_fn(spec))
    example = tf.train.Example(features={"feature": {"x": {"float_list": {"value": [1]}}}})
    served = tf.contrib.predictor.from_saved_model(export)({"inputs": [example.SerializeToString()]})
    assert served["classes"].tolist() == [[b"0", b"1"]]
    assert served["scores"][0] == pytest.approx(next(model.predict(rows))["probabilities"])
