"""A Cholesky factorisation that fails after many good steps raises, changes no variable, and can be retried."""
import numpy as np
import tensorflow as tf

jitter = tf.placeholder(tf.float64, [])
scale = tf.Variable(1.0, dtype=tf.float64)
points = np.linspace(0, 1, 4)[:, None]
covariance = tf.exp(-tf.square((points - points.T) / scale)) + jitter * tf.eye(4, dtype=tf.float64)
root = tf.cholesky(covariance)
fit = tf.reduce_sum(tf.square(tf.matrix_triangular_solve(root, np.sin(6 * points))))
loss = fit / 2 + tf.reduce_sum(tf.log(tf.matrix_diag_part(root)))
step = tf.train.GradientDescentOptimizer(1e-4).minimize(loss)

sess = tf.Session()
sess.run(scale.initializer)
for _ in range(2000):
    sess.run(step, {jitter: 0.1})
before = sess.run(scale)
try:
    sess.run(step, {jitter: -1.0})
except tf.errors.InvalidArgumentError as error:
    print("failed in", error.op.type)
print("unchanged", sess.run(scale) == before)
sess.run(step, {jitter: 0.1})
print("scale %.5f loss %.5f" % tuple(sess.run([scale, loss], {jitter: 0.1})))
