"""var_list in each form; partitioned variables restore under any partitioning; V1 and sharded files."""
import os
import numpy as np
import tensorflow as tf

def outcome(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return "ok"

def table(parts, axis=0, **options):
    partitioner = tf.fixed_size_partitioner(parts, axis) if parts else None
    return tf.get_variable("table", [5, 2], partitioner=partitioner, **options)

with tf.Graph().as_default(), tf.Session() as sess:
    t = table(3, initializer=tf.constant_initializer(1))
    a, r = tf.Variable(1, name="a"), tf.Variable([2.0], name="r", use_resource=True)
    sess.run(tf.global_variables_initializer())
    for index, part in enumerate(t):
        part.load(np.arange(part.shape.num_elements()).reshape(part.shape) + 10 * index)
    lists = {"all": None, "list": [a, t], "set": {a, r}, "dict": {"x": a, "y": list(t), "z": r}, "tensor": {"x": a.op.outputs[0]}, "part": [list(t)[1]]}
    for name, var_list in sorted(lists.items()):
        print(name, tf.train.list_variables(tf.train.Saver(var_list).save(sess, "./" + name, write_meta_graph=False)))
    for bad in ([a + 1], {"x": a, "y": a}, {"x": [a, r]}, [], a):
        print(outcome(lambda: tf.train.Saver(bad)), end=" ")
    print(tf.train.Saver([], allow_empty=True).save(sess, "./none", write_meta_graph=False))
    for name, options in (("v1", {"write_version": 1}), ("v1s", {"write_version": 1, "sharded": True}), ("v2s", {"sharded": True}), ("pad", {"pad_step_number": True})):
        os.mkdir(name)
        path = tf.train.Saver(**options).save(sess, name + "/m", np.int64(7), latest_filename="latest")
        print(path, sorted(os.listdir(name)), tf.train.latest_checkpoint(name, "latest"), tf.train.load_variable(path, "r:0").tolist())
    print(outcome(lambda: tf.train.Saver().save(sess, "./checkpoint")), outcome(lambda: tf.train.Saver().save(None, "./x")))
for path in ("./all", "v1/m-7", "v1s/m-7-?????-of-00001", "v2s/m-7"):
    for parts, axis in ((0, 0), (2, 0), (2, 1)):
        with tf.Graph().as_default(), tf.Session() as sess:
            t = table(parts, axis, use_resource=bool(axis))
            tf.train.Saver().restore(sess, path)
            print(sess.run(tf.convert_to_tensor(t)).ravel().tolist())
reader = tf.train.NewCheckpointReader("./all")
print(tf.train.NewCheckpointReader("./set").debug_string(), reader.has_tensor("a"), reader.has_tensor("b"), type(reader.get_tensor("a")).__name__)
print(sorted((name, dtype.name) for name, dtype in reader.get_variable_to_dtype_map().items()))
print(outcome(lambda: tf.train.NewCheckpointReader("absent")), outcome(lambda: tf.train.NewCheckpointReader("all.data-00000-of-00001")))
tf.train.remove_checkpoint("v2s/m-7")
print(os.listdir("v2s"), tf.train.latest_checkpoint("v2s", "latest"), len(tf.train.get_checkpoint_mtimes(["./all", "absent"])))
