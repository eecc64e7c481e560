"""tf.train.Checkpoint names variables by their paths, and a manager keeps the latest few."""
import os
import tensorflow as tf

def outcome(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return "ok"

def build():
    layer, optimizer = tf.layers.Dense(1, kernel_initializer=tf.ones_initializer()), tf.train.AdamOptimizer(0.5)
    train = optimizer.minimize(layer(tf.ones([1, 2])))
    checkpoint = tf.train.Checkpoint(layer=layer, optimizer=optimizer)
    checkpoint.extra = {"a.b/c": [tf.Variable(4.0)]}
    return layer, train, checkpoint

with tf.Graph().as_default(), tf.Session() as sess:
    layer, train, checkpoint = build()
    checkpoint.restore(None).initialize_or_restore()
    manager = tf.train.CheckpointManager(checkpoint, "run", 2)
    for _ in range(3):
        sess.run(train)
        print(manager.save(), manager.checkpoints, sorted(name for name in os.listdir("run") if name.endswith("index")))
    print(tf.train.list_variables("run"), checkpoint.save("./single"), tf.train.latest_checkpoint("."))
    sess.run(train)
    print(sess.run(layer.kernel).tolist())
with tf.Graph().as_default(), tf.Session() as sess:
    layer, train, checkpoint = build()
    manager = tf.train.CheckpointManager(checkpoint, "run", 2)
    checkpoint.restore(manager.latest_checkpoint).assert_consumed().run_restore_ops()
    sess.run(train)
    print(sess.run(layer.kernel).tolist(), manager.save(), manager.checkpoints)
with tf.Graph().as_default(), tf.Session() as sess:
    layer, fresh = tf.layers.Dense(1), tf.Variable(7)
    status = tf.train.Checkpoint(layer=layer, fresh=fresh).restore("run/ckpt-4")
    layer(tf.ones([1, 2]))
    print(outcome(status.assert_consumed), outcome(status.assert_existing_objects_matched), outcome(status.assert_nontrivial_match))
    status.expect_partial().initialize_or_restore()
    print(sess.run(layer.bias).tolist(), sess.run(fresh).tolist(), outcome(lambda: tf.train.Checkpoint(x=3)))
