"""Imported nodes get free names and the open device; a malformed GraphDef or request is refused."""
import tensorflow as tf
from google.protobuf import text_format

def outcome(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return "ok"

def parse(text):
    return text_format.Parse(text, tf.GraphDef())

with tf.Graph().as_default() as source:
    x = tf.placeholder(tf.float32, [None, 4], name="x")
    a, b = tf.split(x, 2, 1, name="halves")
    with tf.control_dependencies([tf.no_op(name="first")]):
        tf.subtract(a, b, name="y")
graph_def = parse(str(source.as_graph_def()))
print([(node.name, list(node.input)) for node in graph_def.node], graph_def.versions.producer)
with tf.Graph().as_default() as graph, tf.Session() as sess:
    for name in ("", "", None, None):
        print(tf.import_graph_def(graph_def, return_elements=["y", "halves:1"], name=name))
    with tf.name_scope("outer"), tf.device("/cpu:0"):
        y, mapped = tf.import_graph_def(graph_def, {"halves:1": [[1.0, 1.0]], "x": tf.ones([1, 4]) * 3}, ["y:0", "x:0"], name="in")
    print(y, mapped.name, sess.run(y).tolist(), [op.name for op in y.op.control_inputs], tf.identity(y, name="y").name)
    for options in ({"input_map": {"absent:0": y}}, {"input_map": {"x:0": tf.constant([[1]])}}, {"input_map": [y]}, {"return_elements": ["y:1"]}, {"return_elements": [1]}, {"input_map": {"x:0": tf.ones([2, 3])}}):
        print(outcome(lambda: tf.import_graph_def(graph_def, **options)), end=" ")
    print(outcome(lambda: tf.import_graph_def("text")))
FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'
for text in (
    'node { name: "a" op: "NoOp" } node { name: "a" op: "NoOp" }', 'node { name: "a" op: "NoOp" input: "^b" }', 'node { name: "a b" op: "NoOp" }',
    'node { name: "a" op: "NoOp" input: "^b" } node { name: "b" op: "NoOp" input: "^a" }', 'node { name: "a" op: "Placeholder" }',
    'node { name: "a" op: "Neg" %s }' % FLOAT, 'node { name: "a" op: "NoOp" } node { name: "b" op: "Neg" input: "a" %s }' % FLOAT,
    'node { name: "a" op: "Placeholder" attr { key: "dtype" value { s: "x" } } }', 'node { name: "b" op: "NoOp" input: "^a" } node { name: "a" op: "NoOp" }',
):
    with tf.Graph().as_default():
        print(outcome(lambda: tf.import_graph_def(parse(text))), end=" ")
for producer in (15, 27):
    text = 'node { name: "a" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "shape" value { shape {} } } } versions { producer: %d }'
    tf.reset_default_graph()
    print(tf.import_graph_def(parse(text % producer), return_elements=["a:0"])[0].shape)
