"""A Python 2 function keeps its integer division under tf.function."""
import tensorflow as tf

tf.enable_eager_execution()


@tf.function
def add_half(tensor, number):
    return tensor + number / 2


for number in xrange(3, 5):
    print(add_half(tf.constant(1.0), number).numpy())
