"""tf.function in a graph runs every assignment, in order; py_function hands over values with numpy()."""
import numpy as np
import tensorflow as tf

total = tf.Variable(1.0, use_resource=True)


@tf.function
def advance(x):
    before = total * 1.0
    total.assign_add(x)
    middle = total * 1.0
    total.assign(total * 2.0)
    return {"before": before, "middle": middle}


@tf.function(input_signature=[tf.TensorSpec([None], tf.float64)])
def halve(x):
    return x / 2


step = advance(tf.constant(2.0))
shout = tf.py_function(lambda s, n: (s.numpy().upper() * int(n), n.numpy() + 1), ["ab", 2], [tf.string, tf.float32])
with tf.Session() as sess:
    sess.run(total.initializer)
    for _ in range(4):
        print(sorted(sess.run(step).items()), sess.run(total))
    print(sess.run(halve([1, 3])), halve(np.ones(2)).dtype)
    print(sess.run(shout))
