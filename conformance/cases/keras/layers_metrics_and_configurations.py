"""Layers survive a round trip through JSON, and stateful metrics accumulate as TF 1.15's do."""
import json

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import backend as K
from tensorflow.keras import layers, metrics

rng = np.random.RandomState(3)

def print_values(label, values):
    print(label, *("%.5f" % value for value in np.ravel(values)))

def randomize(model):
    model.set_weights([rng.uniform(0.1, 0.5, value.shape) for value in model.get_weights()])

for layer, shape in [
    (layers.ConvLSTM2D(2, 2, return_sequences=True), (2, 3, 3, 1)),
    (layers.LocallyConnected1D(2, 2, strides=2), (5, 2)),
    (layers.LocallyConnected2D(1, 2, data_format="channels_first"), (2, 3, 4)),
    (layers.RNN([layers.GRUCell(2), layers.LSTMCell(2)]), (3, 2)),
    (layers.Bidirectional(layers.SimpleRNN(1), "sum"), (3, 2)),
    (layers.TimeDistributed(layers.SeparableConv1D(1, 2)), (2, 3, 2)),
    (layers.UpSampling1D(), (2, 1)),
    (layers.Cropping1D((1, 0)), (3, 1)),
    (layers.PReLU(), (2,)),
    (layers.Lambda(lambda x, k: x[:, 1:] * k, arguments={"k": 2}), (3,)),
]:
    model = keras.Sequential([keras.Input(shape), layer])
    randomize(model)
    rebuilt = keras.models.model_from_json(model.to_json())
    rebuilt.set_weights(model.get_weights())
    print(type(layer).__name__, rebuilt.output_shape, sorted(layer.get_config()))
    print_values("outputs", rebuilt.predict(rng.randn(1, *shape)))

source, target = keras.Input((None, 2)), keras.Input((None, 2))
shared = keras.Sequential([layers.Dense(2, input_shape=(None, 2))])
states = layers.LSTM(2, return_state=True)(shared(source))[1:]
model = keras.Model([source, target], layers.LSTM(2, name="decoder")(shared(target), initial_state=states) * 2.0)
randomize(model)
config = json.loads(model.to_json())["config"]
print([(layer["class_name"], [[entry[1:3] for entry in node] for node in layer["inbound_nodes"]]) for layer in config["layers"]])
inputs = [rng.randn(1, 2, 2), rng.randn(1, 3, 2)]
for copy in (keras.Model.from_config(config), keras.models.clone_model(model)):
    copy.set_weights(model.get_weights())
    print_values("decoded", copy.predict(inputs))

labels, scores, weights = rng.randint(0, 2, (6, 3)).astype("float32"), rng.rand(6, 3).astype("float32"), rng.rand(6, 1)
for metric in [
    metrics.AUC(5), metrics.AUC(5, "PR"), metrics.Precision([0.3, 0.6]), metrics.Recall(top_k=1, class_id=1),
    metrics.FalseNegatives(), metrics.SensitivityAtSpecificity(0.5, 7), metrics.BinaryAccuracy(), metrics.MeanIoU(2),
    metrics.RootMeanSquaredError(), metrics.CategoricalCrossentropy(label_smoothing=0.1),
]:
    update = metric.update_state(labels, scores, None if isinstance(metric, (metrics.MeanIoU, metrics.Recall, metrics.BinaryAccuracy, metrics.CategoricalCrossentropy)) else weights)
    K.get_session().run(update)
    print_values(metric.name, K.eval(metric.result()))

probabilities = tf.nn.softmax(rng.randn(2, 4, 3).astype("float32"))
print_values("ctc", K.eval(K.ctc_batch_cost(K.constant([[0, 1], [1, 0]]), probabilities, K.constant([[4], [3]]), K.constant([[2], [1]]))))
augmenter = keras.preprocessing.image.ImageDataGenerator(
    rotation_range=30, shear_range=10, zoom_range=0.2, height_shift_range=2, channel_shift_range=0.1, featurewise_center=True,
)
images = rng.rand(3, 4, 4, 1)
augmenter.fit(images)
print_values("augmented", next(augmenter.flow(images, batch_size=2, seed=1))[1])
