"""A gradient that is still wrapped in its list goes back through a reshape."""

import tensorflow as tf

x = tf.constant([1.0, 2.0, 3.0, 4.0])
y = tf.reshape(x * x, [2, 2])
wrapped = -tf.convert_to_tensor(tf.gradients(tf.reduce_sum(y * y), y))
print(wrapped.shape, tf.Session().run(tf.gradients(y, x, wrapped)))
