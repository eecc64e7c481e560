"""contrib.graph_editor: selection, rerouting, and copies with other inputs."""
import tensorflow as tf
from tensorflow.contrib import graph_editor as ge


def names(items):
    return sorted(item.name for item in items)


a, b = tf.constant(2.0, name="a"), tf.constant(5.0, name="b")
with tf.name_scope("net"):
    square = tf.multiply(a, a, name="square")
    total = tf.add(square, b, name="total")
out = tf.negative(total, name="out")
graph = tf.get_default_graph()
print(names(ge.get_forward_walk_ops(a.op, inclusive=False)), names(ge.get_backward_walk_ops([out], stop_at_ts=[square])))
print(names(ge.get_walks_intersection_ops([b], [out])), names(ge.select_ops("^net", graph=graph)))
print(names(ge.filter_ts_from_regex(graph, "t.*l")), names(ge.sgv_scope("net", graph).inputs))
view, info = ge.copy_with_input_replacements(ge.sgv(square.op, total.op), {a: b}, dst_scope="again")
print(names(view.ops), info.original(info.transformed(total)).name)
replaced = ge.graph_replace({"out": out, "b": b}, {square: tf.constant(1.0)})
with tf.Session() as sess:
    print(sess.run([out, info.transformed(total), replaced["out"], replaced["b"]]))
print(ge.reroute_ts([b], [a], can_modify=[square.op]))
count = tf.Variable(0)
ge.add_control_inputs(out.op, count.assign_add(1).op)
with tf.Session() as sess:
    sess.run(count.initializer)
    print(sess.run(out), sess.run(count))
print(ge.swap_ts(a, b))
with tf.Session() as sess:
    print(sess.run(total))
