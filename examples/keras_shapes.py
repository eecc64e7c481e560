"""Train a Keras convnet to tell bars from squares. Plain TF 1 code: run it as `tf1compat examples/keras_shapes.py`."""

import numpy as np
import tensorflow as tf
from tensorflow.keras import callbacks, layers

SIDE, IMAGE_COUNT = 12, 768
SHAPES = [(2, 7), (7, 2), (4, 4)]  # height and width

np.random.seed(0)
tf.set_random_seed(0)
labels = np.random.randint(len(SHAPES), size=IMAGE_COUNT)
images = np.random.normal(0, 0.2, (IMAGE_COUNT, SIDE, SIDE, 1))
for image, label in zip(images, labels):
    height, width = SHAPES[label]
    top, left = np.random.randint(SIDE - height), np.random.randint(SIDE - width)
    image[top : top + height, left : left + width] += 1

model = tf.keras.Sequential(
    [
        layers.Conv2D(16, 5, activation="relu", input_shape=(SIDE, SIDE, 1)),
        layers.GlobalMaxPooling2D(),
        layers.Dropout(0.1),
        layers.Dense(len(SHAPES), activation="softmax"),
    ]
)
model.compile(tf.keras.optimizers.Adam(0.02), "sparse_categorical_crossentropy", metrics=["accuracy"])
model.summary()
checkpoint = callbacks.ModelCheckpoint("shapes/best", save_best_only=True, save_weights_only=True)
model.fit(images[:640], labels[:640], epochs=5, validation_split=0.2, callbacks=[checkpoint], verbose=2)

model.load_weights("shapes/best")
loss, accuracy = model.evaluate(images[640:], labels[640:], verbose=0)
print(f"test loss {loss:.3f}  accuracy {accuracy:.1%}")
