"""`tf.keras`: a step is a whole epoch of `fit`, or one call of `predict`."""

import tensorflow as tf

from benchmarks.declaring import steps
from benchmarks.parts import initial_values, integers, normal

CLASS_COUNT = 10


def create_layer(name, *args, **options):
    """Return a layer whose first weights are the same on every engine."""
    return getattr(tf.keras.layers, name)(*args, kernel_initializer=initial_values, **options)


def create_classifier(input_shape, hidden_layers):
    output_layer = create_layer("Dense", CLASS_COUNT, "softmax")
    model = tf.keras.Sequential([tf.keras.layers.InputLayer(input_shape), *hidden_layers, output_layer])
    model.compile(tf.train.AdamOptimizer(1e-4), "sparse_categorical_crossentropy", metrics=["accuracy"])
    return model


def create_epoch(input_shape, hidden_layers, batch, batch_count):
    model = create_classifier(input_shape, hidden_layers)
    x, y = normal(batch * batch_count, *input_shape), integers(CLASS_COUNT, batch * batch_count)

    def run_epoch(session):
        with session.as_default():
            return model.fit(x, y, batch, verbose=0, shuffle=False).history["loss"][0]

    return run_epoch


@steps(small={"batch": 32, "width": 128}, large={"batch": 128, "width": 512}, held_out={"batch": 64, "width": 300})
def keras_fit_mlp(batch, width):
    return create_epoch((784,), [create_layer("Dense", width, "relu") for _ in range(2)], batch, 50)


@steps(small={"batch": 32, "filters": 8}, large={"batch": 128, "filters": 32}, held_out={"batch": 50, "filters": 20})
def keras_fit_convnet(batch, filters):
    hidden_layers = [
        create_layer("Conv2D", filters, 3, activation="relu"),
        tf.keras.layers.MaxPooling2D(),
        create_layer("Conv2D", 2 * filters, 3, activation="relu"),
        tf.keras.layers.MaxPooling2D(),
        tf.keras.layers.Flatten(),
    ]
    return create_epoch((28, 28, 1), hidden_layers, batch, 10)


@steps(small={"units": 32, "length": 20}, large={"units": 128, "length": 80}, held_out={"units": 80, "length": 40})
def keras_fit_lstm(units, length):
    # TF 1.15 and today's TensorFlow differ in the default of recurrent_activation.
    lstm = create_layer("LSTM", units, recurrent_activation="sigmoid", recurrent_initializer=initial_values)
    return create_epoch((length, 32), [lstm], 32, 10)


@steps(small={"width": 24}, large={"width": 512}, held_out={"width": 100})
def keras_predict_one(width):
    model, x = create_classifier((8,), [create_layer("Dense", width, "relu") for _ in range(2)]), normal(1, 8)

    def predict(session):
        with session.as_default():
            return model.predict(x)[0, 0]

    return predict
