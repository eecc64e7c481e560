"""What the training loops do that printed numbers can't show."""

import itertools
import threading

import numpy as np
import pytest
from PIL import Image

import tf1compat as tf
from tf1compat.eager.context import eager_mode

keras, layers = tf.keras, tf.keras.layers
X, Y = np.arange(4.0)[:, None], np.zeros((4, 1))


def create_model(*extra_layers):
    model = keras.Sequential(
        [layers.Dense(1, use_bias=False, kernel_initializer="ones", input_shape=(1,)), *extra_layers]
    )
    model.compile(keras.optimizers.SGD(0.1), "mse", metrics=["mae"])
    return model


def test_a_step_is_one_session_run(monkeypatch):
    model, runs, run = create_model(), [], tf.Session.run
    model.train_on_batch(X, Y)
    monkeypatch.setattr(tf.Session, "run", lambda *args: runs.append(args) or run(*args))
    model.train_on_batch(X, Y)
    assert len(runs) == 1


def test_the_progress_bar_ends_with_the_epochs_results(capsys):
    create_model().fit(X, Y, validation_data=(X, Y))
    header, bar, _ = capsys.readouterr().out.split("\n")
    assert header == "Train on 4 samples, validate on 4 samples"
    assert bar.startswith("\r4/4 [" + "=" * 30 + "] - ")
    assert bar.endswith(
        "s/sample - loss: 3.5000 - mean_absolute_error: 1.5000 - val_loss: 0.3150 - val_mean_absolute_error: 0.4500"
    )


def test_a_generators_error_reaches_the_caller_and_its_thread_ends():
    def generate():
        yield X, Y
        raise KeyError("missing image")

    with pytest.raises(KeyError, match="missing image"):
        create_model().fit_generator(generate(), 3, verbose=0)
    assert "keras-enqueuer" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.parametrize("use_multiprocessing", [False, True])
def test_several_workers_keep_a_sequences_order(use_multiprocessing):
    batches = keras.preprocessing.sequence.TimeseriesGenerator(np.arange(6), np.arange(6), 1, batch_size=1)
    enqueuer = keras.utils.OrderedEnqueuer(batches, use_multiprocessing)
    enqueuer.start(workers=2)
    targets = [target.item() for _, target in itertools.islice(enqueuer.get(), 7)]
    enqueuer.stop()
    assert targets == [1, 2, 3, 4, 5, 1, 2]


def test_a_custom_loss_takes_targets_of_any_rank():
    model = create_model()
    model.compile("sgd", lambda y_true, y_pred: y_pred * tf.reduce_sum(y_true))
    assert model.evaluate(X, np.ones((4, 2, 3)), verbose=0) == 1.5 * 24


def test_a_subclassed_optimizer_and_metric_take_part_in_fit():
    class SignDescent(keras.optimizers.Optimizer):
        def _resource_apply_dense(self, grad, var, apply_state=None):
            return var.assign_sub(apply_state[var.device, var.dtype.base_dtype]["lr_t"] * tf.sign(grad))

    class BatchCount(keras.metrics.Metric):
        def __init__(self):
            super().__init__("batches")
            self.count = self.add_weight("count")

        def update_state(self, y_true, y_pred, sample_weight=None):
            self.count.assign_add(1.0)

        def result(self):
            return self.count

    model, optimizer = create_model(), SignDescent("SignDescent")
    optimizer._set_hyper("learning_rate", 0.25)
    model.compile(optimizer, "mse", metrics=[BatchCount()])
    assert model.fit(X, Y, batch_size=2, verbose=0).history["batches"] == [2]
    assert model.get_weights()[0] == 0.5


def test_a_model_fits_and_is_called_in_eager_mode():
    class Gate(keras.Model):
        def __init__(self):
            super().__init__()
            self.dense = layers.Dense(1, use_bias=False, kernel_initializer="ones")

        def call(self, inputs, training=None):
            return self.dense(inputs) if training else -self.dense(inputs)

    with eager_mode():
        model = create_model(layers.Dropout(0.0))
        assert model.fit(tf.data.Dataset.from_tensors((X, Y)), verbose=0).history["loss"] == [3.5]
        np.testing.assert_allclose(model(tf.ones([1, 1])).numpy(), 0.3, 1e-6)
        inputs = keras.Input((1,))
        assert keras.Model(inputs, model(inputs) * 0.0 + 2.0)(tf.ones([1, 1])).numpy() == 2
        gate = Gate()
        gate.compile(tf.train.GradientDescentOptimizer(0.1), "mse")
        gate.fit(tf.constant(X, tf.float32), Y, verbose=0)
        np.testing.assert_allclose(gate.predict(X), -0.3 * X, 1e-6)


def test_images_flow_from_a_directory_with_a_class_for_each_subdirectory(tmp_path):
    for name, shade in (("dog", 20), ("cat", 10)):
        (tmp_path / name).mkdir()
        Image.new("L", (3, 3), shade).save(tmp_path / name / "image.png")
        (tmp_path / name / "notes.txt").touch()
    generator = keras.preprocessing.image.ImageDataGenerator(rescale=0.1)
    batches = generator.flow_from_directory(tmp_path, (2, 2), shuffle=False)
    images, labels = next(batches)
    assert (batches.class_indices, images.mean((1, 2, 3)).tolist(), labels.tolist()) == (
        {"cat": 0, "dog": 1},
        [1, 2],
        [[1, 0], [0, 1]],
    )
