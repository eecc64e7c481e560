"""Meta graphs keep collections of each kind, and can be cut to a scope or imported under one."""
import tensorflow as tf

def outcome(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return "ok"

with tf.Graph().as_default(), tf.Session() as sess:
    x = tf.placeholder(tf.float32, [None], name="x")
    with tf.name_scope("net"), tf.device("/cpu:0"):
        w = tf.Variable(2.0, name="w")
        y = tf.identity(tf.map_fn(lambda item: item * w, x), name="y")
    r = tf.get_variable("r", initializer=3.0, use_resource=True, trainable=False)
    for key, item in (("ints", 3), ("floats", 0.5), ("texts", "é"), ("nodes", y), ("nodes", y.op), ("nodes", w), ("objects", object())):
        tf.add_to_collection(key, item)
    tf.train.create_global_step()
    first, saver = tf.train.Saver(name="first"), tf.train.Saver(max_to_keep=3)
    sess.run(tf.global_variables_initializer())
    saver.save(sess, "./model")
    saver.export_meta_graph("text.meta", as_text=True, clear_devices=True, clear_extraneous_savers=True, strip_default_attrs=True)
    part = tf.train.export_meta_graph(export_scope="net", collection_list=["variables", "nodes"])
for path, scope in (("model.meta", None), ("text.meta", "copy")):
    with tf.Graph().as_default() as graph, tf.Session() as sess:
        saver = tf.train.import_meta_graph(path, import_scope=scope)
        saver.restore(sess, "./model")
        y, op, w = tf.get_collection("nodes")
        print([tf.get_collection(key) for key in ("ints", "floats", "texts", "objects")], y, op.name, w.name)
        print(tf.global_variables(), [v.trainable for v in tf.global_variables()], tf.trainable_variables()[0] is tf.global_variables()[0])
        print(saver.saver_def.restore_op_name, saver.saver_def.max_to_keep, tf.train.get_global_step().name, sum("first" in op.name for op in graph.get_operations()))
        print(sess.run(y, {(scope + "/" if scope else "") + "x:0": [1, 2]}).tolist(), sess.run(tf.global_variables()[1]).tolist())
with tf.Graph().as_default(), tf.Session() as sess:
    print(sorted(part.collection_def), sorted(set(part.collection_def["unbound_inputs"].bytes_list.value)) if "unbound_inputs" in part.collection_def else "")
    saver = tf.train.import_meta_graph(part, import_scope="a", input_map={"$unbound_inputs_x": tf.constant([4.0])})
    sess.run(tf.global_variables_initializer())
    print(tf.global_variables(), sess.run("a/y:0").tolist(), type(saver).__name__)
with tf.Graph().as_default():
    print(tf.train.import_meta_graph(tf.train.export_meta_graph()), outcome(lambda: tf.train.import_meta_graph("absent.meta")))
