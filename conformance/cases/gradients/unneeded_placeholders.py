"""A gradient can be fetched without feeding what only the forward pass needs."""
import tensorflow as tf

x, y = tf.placeholder(tf.float32, [None, 2]), tf.placeholder(tf.float32, [None, 2])
row = tf.placeholder(tf.float32, [1, 2])
with tf.Session() as sess:
    print(sess.run(tf.gradients(tf.reduce_mean(x * x) + tf.reduce_mean(y * y), x), {x: [[1, 2]]})[0].tolist())
    print(sess.run(tf.gradients(tf.matmul(row, [[3.0], [4.0]]), row))[0].tolist())
