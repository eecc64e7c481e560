"""init_from_checkpoint and slim's helpers map a checkpoint's names onto another model's variables."""
import numpy as np
import tensorflow as tf

def outcome(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return "ok"

def model(scope, value, **options):
    with tf.variable_scope(scope, initializer=tf.constant_initializer(value)):
        return tf.get_variable("w", [2], **options), tf.get_variable("inner/b", [])

with tf.Graph().as_default(), tf.Session() as sess:
    model("old", 5)
    sess.run(tf.global_variables_initializer())
    path = tf.train.Saver().save(sess, "./model")
maps = [
    ("new", lambda w: {"old/": "new/"}), ("new", lambda w: {"old/w": "new/w"}), ("new", lambda w: {"old/w": w if isinstance(w, tf.Variable) else list(w)}),
    ("old", lambda w: {"/": "/"}), ("new/old", lambda w: {"/": "new/"}), ("new", lambda w: {"old/inner/": "new/inner/"}),
    ("new", lambda w: {"absent": "new/w"}), ("new", lambda w: {"old/w": "new/inner/b"}), ("new", lambda w: {"old/w": "new/"}), ("new", lambda w: {"/": "/"}),
]
for options in ({}, {"use_resource": True}):
    for scope, make_map in maps:
        with tf.Graph().as_default(), tf.Session() as sess:
            w, b = model(scope, 1, **options)
            result = outcome(lambda: tf.train.init_from_checkpoint(".", make_map(w)))
            sess.run(tf.global_variables_initializer())
            print(result, [value.tolist() for value in sess.run([w, b])])
with tf.Graph().as_default(), tf.Session() as sess:
    w, b = model("new", 1, partitioner=tf.fixed_size_partitioner(2))
    tf.train.init_from_checkpoint(path, {"old/": "new/"})
    sess.run(tf.global_variables_initializer())
    print(sess.run(w.as_tensor()).tolist())
slim = tf.contrib.slim
with tf.Graph().as_default(), tf.Session() as sess:
    (w, b), (other, _) = model("old", 1), model("new", 2)
    sess.run(tf.global_variables_initializer())
    print(outcome(lambda: slim.assign_from_checkpoint_fn(path, [w, other])(sess)), outcome(lambda: slim.assign_from_checkpoint(path, [other])))
    slim.assign_from_checkpoint_fn(path, [w, other], ignore_missing_vars=True)(sess)
    print(slim.assign_from_checkpoint_fn(path, [other], ignore_missing_vars=True), sess.run(w).tolist(), sess.run(other).tolist())
    sess.run(*slim.assign_from_checkpoint(path, {"old/w": other}))
    slim.assign_from_values_fn({"old/inner/b": np.array(9)})(sess)
    print(sess.run(other).tolist(), sess.run(b).tolist())
