"""Keras's optimizers take dense and sparse steps in a session, with their own formulas and variable names."""
import tensorflow as tf
from tensorflow.keras import optimizers

for optimizer in [
    optimizers.SGD(0.1, clipvalue=1.5),
    optimizers.SGD(lr=0.1, momentum=0.5, nesterov=True, decay=0.3),
    optimizers.Adam(0.1, epsilon=0.1),
    optimizers.Adam(0.1, beta_2=0.5, amsgrad=True),
    optimizers.RMSprop(0.1, epsilon=0.1, centered=True),
    optimizers.RMSprop(0.1, momentum=0.5, epsilon=0.1),
    optimizers.Adagrad(0.1, epsilon=0.1),
    optimizers.get("adadelta"),
]:
    with tf.Graph().as_default(), tf.Session() as sess:
        w = tf.Variable([1.0, -2.0], name="w", use_resource=True)
        table = tf.Variable([[1.0], [2.0], [3.0]], name="table", use_resource=True)
        rows = tf.placeholder(tf.int32, [2])
        step = optimizer.get_updates(tf.reduce_sum(w * w) + tf.reduce_sum(tf.gather(table, rows) ** 2), [w, table])
        sess.run(tf.global_variables_initializer())
        for picked in ([0, 0], [1, 2], [2, 1]):
            sess.run(step, {rows: picked})
            sess.run(optimizer.lr.assign(0.2))
        print(*sess.run([w, table[:, 0], optimizer.iterations]), sorted(v.op.name for v in tf.global_variables()))
