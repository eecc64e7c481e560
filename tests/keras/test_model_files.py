"""Model files: those that TF 1.15 wrote, damaged ones, and ones with bytecode."""

import base64
import importlib.util
import json
import marshal
import sys
from pathlib import Path

import numpy as np
import pytest

import tf1compat as tf

keras, layers = tf.keras, tf.keras.layers
DATA = Path(__file__).parent / "data"
needs_h5py = pytest.mark.skipif(not importlib.util.find_spec("h5py"), reason="h5py has no build for this Python")


def list_lambdas():
    """The loader must pick the second, which is the one in data/record.py, without this function having run."""
    return lambda t: t[:, 1:] / 2.0 + 1.0, lambda t: t[:, 1:] / 2.0 - 1.0


@pytest.fixture
def expected(monkeypatch):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules[__name__])
    with np.load(DATA / "expected.npz") as arrays:
        return dict(arrays)


def assert_resumes_like_tensorflow(model, expected):
    np.testing.assert_allclose(model.predict(expected["x"]), expected["predictions"], 1e-4, 1e-5)
    losses = [model.train_on_batch(expected["x"], expected["y"]) for _ in range(3)]
    np.testing.assert_allclose(losses, expected["losses"], 1e-3)


def create_model(units=2):
    return keras.Sequential([layers.Dense(2, input_shape=(1,)), layers.Dense(units)])


@needs_h5py
def test_tensorflows_hdf5_file_resumes_training_with_its_optimizer_state(expected):
    assert_resumes_like_tensorflow(keras.models.load_model(DATA / "model.h5"), expected)


def test_tensorflows_json_and_checkpoint_restore_slots_that_are_created_later(expected):
    model = keras.models.model_from_json((DATA / "model.json").read_text())
    model.compile("adam", "mse", metrics=["mae"])
    model.load_weights(DATA / "weights")
    assert_resumes_like_tensorflow(model, expected)


def test_bytecode_in_a_file_is_never_run(tmp_path):
    marker = tmp_path / "marker"
    code = eval(f"lambda x: open({str(marker)!r}, 'w').close() or x").__code__
    config = {"name": "scale", "function": [base64.b64encode(marshal.dumps(code)).decode(), None, None]}
    entry = {"class_name": "Lambda", "config": config | {"function_type": "lambda", "batch_input_shape": [None, 1]}}
    text = json.dumps({"class_name": "Sequential", "config": [entry]})
    with pytest.raises(ValueError, match="Lambda layer 'scale'"):
        keras.models.model_from_json(text)
    assert keras.models.model_from_json(text, {"scale": tf.negative}).predict(np.ones((1, 1))) == -1
    assert not marker.exists()


def test_a_file_cannot_name_a_function_of_a_library():
    config = {"name": "call", "function": "system", "function_type": "function", "module": "os"}
    with pytest.raises(ValueError, match="Lambda layer 'call'"):
        layers.Lambda.from_config(config)


@pytest.mark.parametrize("name", [pytest.param("weights.h5", marks=needs_h5py), "weights"])
def test_a_file_whose_last_layer_does_not_fit_changes_no_weight(tmp_path, name):
    create_model(units=3).save_weights(tmp_path / name)
    model = create_model()
    before = model.get_weights()
    with pytest.raises(ValueError, match="shape"):
        model.load_weights(tmp_path / name)
    assert all(map(np.array_equal, before, model.get_weights()))


@needs_h5py
def test_a_failed_save_leaves_the_previous_file(tmp_path):
    model, path = create_model(), tmp_path / "model.h5"
    model.save(path)
    content = path.read_bytes()
    model.compile("sgd", "mse", loss_weights=[tf.constant(1.0)])
    with pytest.raises(TypeError, match="Not JSON serializable"):
        model.save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], content)


def test_hdf5_without_h5py_says_what_it_needs(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(ImportError, match="pip install h5py"):
        create_model().save(tmp_path / "model.h5")


def test_a_saved_model_serves_and_loads_as_a_keras_model(tmp_path):
    model, x = create_model(), np.ones((1, 1))
    keras.experimental.export_saved_model(model, tmp_path / "export")
    predictions = model.predict(x)
    np.testing.assert_allclose(keras.experimental.load_from_saved_model(tmp_path / "export").predict(x), predictions)
    with tf.Session(graph=tf.Graph()) as session:
        signature = tf.saved_model.load(session, ["serve"], str(tmp_path / "export")).signature_def["serving_default"]
        (source,), (output,) = signature.inputs.values(), signature.outputs.values()
        np.testing.assert_allclose(session.run(output.name, {source.name: x}), predictions)


@needs_h5py
@pytest.mark.parametrize(
    ("cudnn_name", "name", "options"), [("CuDNNLSTM", "LSTM", {}), ("CuDNNGRU", "GRU", {"reset_after": True})]
)
def test_weights_of_a_cudnn_layer_load_into_the_plain_one(tmp_path, cudnn_name, name, options):
    source = keras.Sequential([getattr(layers, cudnn_name)(2, bias_initializer="uniform", input_shape=(2, 3))])
    target = keras.Sequential([getattr(layers, name)(2, recurrent_activation="sigmoid", input_shape=(2, 3), **options)])
    source.save_weights(tmp_path / "weights.h5")
    target.load_weights(tmp_path / "weights.h5")
    x = np.random.RandomState(0).randn(1, 2, 3)
    np.testing.assert_allclose(target.predict(x), source.predict(x), 1e-5, 1e-6)
