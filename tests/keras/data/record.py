"""Writes the model files beside it. Run it with TF 1.15, in this directory."""

import numpy as np
from tensorflow import keras
from tensorflow.keras import layers

random = np.random.RandomState(0)
x, y = random.randn(4, 3, 2), random.randn(4, 1)
inputs = keras.Input((3, 2))
hidden = layers.Bidirectional(layers.GRU(2))(layers.Lambda(lambda t: t[:, 1:] / 2.0 - 1.0)(inputs))
head = keras.Sequential([layers.BatchNormalization(input_shape=(4,)), layers.Dense(1)])
model = keras.Model(inputs, head(hidden * 0.5))
model.compile(keras.optimizers.Adam(0.1), "mse", metrics=["mae"])
model.train_on_batch(x, y)
model.save("model.h5")
model.save_weights("weights")
with open("model.json", "w") as file:
    file.write(model.to_json())
predictions = model.predict(x)
np.savez("expected.npz", x=x, y=y, predictions=predictions, losses=[model.train_on_batch(x, y) for _ in range(3)])
