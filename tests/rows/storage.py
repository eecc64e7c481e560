"""Helpers for storage.txt."""
# ruff: noqa: F821


def node_text(tensor):
    node = tensor.op.node_def
    return [node.name, node.op, list(node.input), [[key, str(node.attr[key])] for key in sorted(node.attr)]]


def saver_fields(**options):
    tf.Variable([1.0], name="b")
    tf.Variable(1, name="a", use_resource=True)
    tf.get_variable("p", [4, 2], initializer=tf.ones_initializer(), partitioner=tf.fixed_size_partitioner(2))
    return [[field.name, value] for field, value in tf.train.Saver(**options).saver_def.ListFields()]
