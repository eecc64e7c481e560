"""`import keras` behaves as Keras 2.2.4: names, seeded weights, losses, optimizers and Keras 1's arguments."""
import keras
import numpy as np
import tensorflow as tf
from keras import backend as K
from keras.engine.topology import Layer
from keras.layers import *
from keras.layers.merge import _Merge
from keras.models import Model, Sequential, model_from_json
from keras.utils import np_utils

tf.enable_resource_variables()  # Keras 2.2.4's updates race with reads of reference variables.
rng = np.random.RandomState(5)

def print_values(label, values):
    print(label, *("%.6f" % value for value in np.ravel(values)))

def print_history(history):
    for key in sorted(history.history):
        print_values(key, history.history[key])

images, labels = rng.rand(8, 6, 6, 1), np_utils.to_categorical(np.arange(8) % 3)
model = Sequential()
model.add(Convolution2D(2, 3, 3, border_mode="same", init="he_normal", bias=False, input_shape=(6, 6, 1)))
model.add(BatchNormalization())
model.add(UpSampling2D(interpolation="bilinear"))
model.add(Flatten())
model.add(Dropout(0.25))
model.add(Dense(output_dim=3, activation="softmax", activity_regularizer=keras.regularizers.l2(0.01)))
model.compile(keras.optimizers.SGD(lr=0.01), "categorical_crossentropy", metrics=["accuracy"])
model.summary()
print_history(model.fit(images, labels, batch_size=4, nb_epoch=2, validation_split=0.25, class_weight={0: 0, 1: 2, 2: 1}, verbose=0))
print_values("moving statistics", model.layers[1].get_weights()[2:])
print(sorted(model_from_json(model.to_json()).layers[0].get_config()["kernel_initializer"]["config"].items()))

class WeightedMean(Layer):
    def __init__(self, **kwargs):
        self.supports_masking = True
        super(WeightedMean, self).__init__(**kwargs)

    def build(self, input_shape):
        print("build", input_shape)
        self.W = self.add_weight((input_shape[-1],), initializer="glorot_uniform", name="W")
        self.b = K.variable(0.5)
        self.trainable_weights.append(self.b)

    def call(self, x, mask=None):
        return K.sum(x * self.W * K.cast(K.expand_dims(mask), "float32"), axis=1) + self.b

    def compute_mask(self, x, mask=None):
        return None

    def compute_output_shape(self, input_shape):
        return input_shape[0], input_shape[-1]

class Halfway(_Merge):
    def _merge_function(self, inputs):
        return (inputs[0] + inputs[1]) / 2

tokens = Input((4,), dtype="int32")
steps = Bidirectional(LSTM(2, return_sequences=True, dropout=0.2))(Embedding(6, 3, mask_zero=True)(tokens))
pooled = WeightedMean()(steps)
hidden = Lambda(lambda x: K.reshape(x, K.shape(x) + 0), output_shape=(4,))(pooled)
model = Model(input=tokens, output=[TimeDistributed(Dense(2, activation="softmax"))(steps), Dense(1, activation="sigmoid", name="flag")(Halfway()([hidden, pooled]))])
x = np.array([[1, 2, 3, 4], [5, 1, 0, 0], [2, 0, 0, 0]])
model.compile("sgd", ["sparse_categorical_crossentropy", "binary_crossentropy"], metrics={"flag": "acc"})
print(model.metrics_names, hidden._keras_shape, [layer.name for layer in model.layers])
for _ in range(2):
    print_values("step", model.train_on_batch(x, [(x % 2)[..., None], np.array([1, 0, 1])]))

features, targets = rng.randn(8, 3), rng.randn(8, 2)
for name in ("SGD", "RMSprop", "Adagrad", "Adadelta", "Adam", "Adamax"):
    model = Sequential([Dense(2, input_dim=3)])
    model.compile(getattr(keras.optimizers, name)(clipnorm=1.0), "mse")
    print_values(name, [model.train_on_batch(features, targets) for _ in range(3)])
    print(sorted(model.optimizer.get_config()), len(model.optimizer.weights))
