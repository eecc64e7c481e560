"""Graphs with ops that one side lacks, and graph files that lie."""

import contextlib
import tracemalloc

import numpy as np
import pytest
from google.protobuf import text_format
from google.protobuf.message import DecodeError
from hypothesis import given, settings
from hypothesis import strategies as st

import tf1compat as tf
from tf1compat.graph.signatures import get_op_signature


def parse(text):
    return text_format.Parse(text, tf.GraphDef())


def const(name, tensor):
    return f"""node {{ name: "{name}" op: "Const" attr {{ key: "dtype" value {{ type: DT_FLOAT }} }}
        attr {{ key: "value" value {{ tensor {{ dtype: DT_FLOAT {tensor} }} }} }} }}"""


FLOAT = 'attr { key: "T" value { type: DT_FLOAT } }'
STRANGE = (
    const("x", "float_val: 2")
    + f"""node {{ name: "a" op: "Custom" input: "x" attr {{ key: "n" value {{ i: 3 }} }} }}
    node {{ name: "b" op: "Other" input: "a:1" }}
    node {{ name: "c" op: "Neg" input: "b" {FLOAT} }}
    node {{ name: "d" op: "Neg" input: "x" {FLOAT} attr {{ key: "newer" value {{ b: false }} }} }}
    node {{ name: "e" op: "Neg" input: "x" {FLOAT} attr {{ key: "newer" value {{ b: true }} }} }}"""
)


def test_unsupported_ops_are_listed_at_once_and_fail_only_the_runs_that_need_them(caplog):
    tf.import_graph_def(parse(STRANGE), name="")
    assert "Custom, Neg with newer, Other" in caplog.text
    with tf.Session() as sess:
        assert sess.run("d:0") == -2
        assert sess.run("c:0", {"b:0": 5}) == -5
        with pytest.raises(tf.errors.UnimplementedError, match="Custom; Other"):
            sess.run("c:0")
        with pytest.raises(tf.errors.UnimplementedError, match="Neg"):
            sess.run("e:0")


def test_unknown_ops_are_exported_as_they_came():
    tf.import_graph_def(parse(STRANGE), name="")
    exported = {node.name: node for node in tf.get_default_graph().as_graph_def().node}
    for node in parse(STRANGE).node:
        assert node.name in "xd" or exported[node.name] == node


def training_graph():
    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, [None], name="x")
        _, y = tf.while_loop(lambda i, y: i < 2, lambda i, y: (i + 1, y * x), (0, x))
        tf.identity(tf.gradients(y, x)[0], name="slope")
    return graph


def test_our_gradient_nodes_leave_as_tfs_ops_and_come_back():
    source = training_graph()
    graph_def = parse(str(source.as_graph_def(add_shapes=True)))
    assert all(get_op_signature(node.op) for node in graph_def.node)
    tf.import_graph_def(graph_def, name="")
    imported = {op.name: op.type for op in tf.get_default_graph().get_operations()}
    assert {op.name: op.type for op in source.get_operations()} == imported
    with tf.Session() as sess:
        np.testing.assert_allclose(sess.run("slope:0", {"x:0": [1, 2]}), [3, 12])


def test_a_graph_imports_inside_a_loop():
    with tf.Graph().as_default() as graph:
        tf.add(tf.placeholder(tf.float32, name="x"), 1.5, name="y")
    step = graph.as_graph_def()
    total = tf.while_loop(
        lambda x: x < 4,
        lambda x: tf.import_graph_def(step, {"x:0": x}, ["y:0"]),
        [tf.placeholder_with_default(0.0, None)],
    )
    assert tf.Session().run(total) == 4.5


def test_a_file_runs_no_python():
    graph_def = parse("""node { name: "f" op: "PyFunc" attr { key: "token" value { s: "os.getcwd" } }
        attr { key: "Tin" value { list {} } } attr { key: "Tout" value { list { type: DT_STRING } } } }""")
    (result,) = tf.import_graph_def(graph_def, return_elements=["f:0"])
    with pytest.raises(tf.errors.InvalidArgumentError, match="does not exist in this process"):
        tf.Session().run(result)


HUGE = "tensor_shape { dim { size: 1000000000000 } }"


def test_one_value_repeated_takes_no_memory_and_is_exported_as_one():
    tracemalloc.start()
    tf.import_graph_def(parse(const("c", HUGE + " float_val: 1")))
    size = tf.get_default_graph().as_graph_def().ByteSize()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size < 200 and peak < 50_000_000


def doubling_functions(depth):
    functions = [
        f"""function {{ signature {{ name: "f{n}" }}
            node_def {{ name: "a" op: "f{(n + 1) % 60}" }} node_def {{ name: "b" op: "f{(n + 1) % 60}" }} }}"""
        for n in range(depth)
    ]
    return f'node {{ name: "call" op: "f0" }} library {{ {" ".join(functions)} }}'


@pytest.mark.parametrize(
    "text",
    [
        const("c", HUGE + " float_val: 1 float_val: 2"),
        const("c", HUGE + ' tensor_content: "abcd"'),
        const("c", "tensor_shape { dim { size: -5 } }"),
        const("c", "")
        + f'node {{ name: "u" op: "Unpack" input: "c" {FLOAT} attr {{ key: "num" value {{ i: 9999999999 }} }} }}',
        'node { name: "a" op: "Custom" } node { name: "b" op: "Custom" input: "a:999999999999" }',
        doubling_functions(50),
        doubling_functions(60),
    ],
    ids=["padding", "content", "negative", "outputs", "index", "doubling", "recursion"],
)
def test_false_sizes_are_refused(text):
    with pytest.raises(ValueError):
        tf.import_graph_def(parse(text))


SERIALIZED = training_graph().as_graph_def(add_shapes=True).SerializeToString(deterministic=True)


@settings(max_examples=400)
@given(st.integers(0, len(SERIALIZED) - 1), st.integers(0, 127))
def test_a_changed_byte_imports_or_raises_value_error(position, byte):
    with tf.Graph().as_default() as graph, contextlib.suppress(DecodeError, ValueError):
        changed = SERIALIZED[:position] + bytes([byte]) + SERIALIZED[position + 1 :]
        tf.import_graph_def(tf.GraphDef.FromString(changed))
        assert len(graph.get_operations()) > 0 or position < 3
