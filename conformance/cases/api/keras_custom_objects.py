"""Keras looks names up among the user's own objects, and rebuilds layers from their configurations."""
import tensorflow as tf
from tensorflow import keras


def triple(x):
    return 3 * x


x, other = keras.Input([2], name="x"), keras.Input([2], name="other")
with keras.utils.custom_object_scope({"triple": triple}):
    layer = keras.layers.Dense(2, "triple", kernel_initializer="ones")
print(keras.utils.get_custom_objects())
try:
    keras.activations.get("triple")
except ValueError:
    print("unknown")
again = keras.layers.deserialize(keras.layers.serialize(layer), {"triple": triple})
y = keras.layers.add([again(x), other])
print([source.name for source in keras.utils.get_source_inputs(y)])
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    print(sess.run([y, keras.metrics.get("mape")(y, x)], {x: [[1, 2]], other: [[0, 1]]}))
