"""graph_util and python.tools freeze ref and resource variables, in branches too, and trim a graph for inference."""
import contextlib
import tensorflow as tf
from tensorflow.python.tools import freeze_graph, inspect_checkpoint, optimize_for_inference_lib, strip_unused_lib

def outcome(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return "ok"

def run(graph_def, feed):
    with tf.Graph().as_default(), tf.Session() as sess:
        tf.import_graph_def(graph_def, name="")
        return sess.run("y:0", feed).tolist()

def nodes(graph_def):
    return [(node.name, node.op, list(node.input)) for node in graph_def.node]

with tf.Session() as sess:
    ids = tf.placeholder(tf.int32, [None], name="ids")
    table = tf.get_variable("table", initializer=[1.0, 2.0, 3.0], use_resource=True)
    scale, shift = tf.Variable(10.0, name="scale"), tf.Variable(0.5, name="shift", use_resource=True)
    rows = tf.check_numerics(tf.gather(table, ids), "rows", name="rows")
    y = tf.identity(rows * scale + shift, name="y")
    sess.run(tf.global_variables_initializer())
    saver = tf.train.Saver()
    path = saver.save(sess, "./model")
    tf.train.write_graph(saver.saver_def, "graphs", "saver.pbtxt")
    tf.train.write_graph(sess.graph, "graphs", "graph.pbtxt")
    frozen = tf.graph_util.convert_variables_to_constants(sess, sess.graph_def, ["y"])
    partly = tf.graph_util.convert_variables_to_constants(sess, sess.graph_def, ["y"], variable_names_blacklist=["scale"])
    print(sorted(nodes(frozen)), run(frozen, {"ids:0": [2, 0]}), [node.name for node in partly.node if "Var" in node.op])
    print(outcome(lambda: tf.graph_util.extract_sub_graph(frozen, ["absent"])), outcome(lambda: tf.graph_util.extract_sub_graph(frozen, "y")))
    print(tf.graph_util.tensor_shape_from_node_def_name(sess.graph, "ids"), tf.graph_util.must_run_on_cpu(y.op))
print(sorted(nodes(tf.graph_util.remove_training_nodes(frozen, ["y", "rows"]))))
print(sorted(nodes(strip_unused_lib.strip_unused(frozen, ["rows"], ["y"], tf.float32.as_datatype_enum))))
print(run(optimize_for_inference_lib.optimize_for_inference(frozen, ["rows"], ["y"], tf.float32.as_datatype_enum), {"rows:0": [1]}))
for graph, saver, meta in (("graphs/graph.pbtxt", "graphs/saver.pbtxt", None), ("", "", "model.meta")):
    tf.reset_default_graph()
    with contextlib.redirect_stdout(None):
        freeze_graph.freeze_graph(graph, saver, bool(meta), path, "y", "", "", "frozen.pb", True, "", input_meta_graph=meta)
    with open("frozen.pb", "rb") as f:
        print(run(tf.GraphDef.FromString(f.read()), {"ids:0": [1]}))
inspect_checkpoint.print_tensors_in_checkpoint_file(path, "", True)
inspect_checkpoint.print_tensors_in_checkpoint_file(path, "", False)
inspect_checkpoint.print_tensors_in_checkpoint_file(path, "scale", False)
