"""Records graphs with TF's own gradient nodes, and their values. Run it here, on TensorFlow 1.15.5."""

import json
import zipfile

import numpy as np
import tensorflow as tf
from tensorflow.python.framework import function

X = np.sin(np.arange(24.0) ** 2).reshape(4, 3, 2).astype(np.float32)


def counted_loop(x):
    return tf.while_loop(lambda i, h: i < 4, lambda i, h: (i + 1, tf.tanh(h * x[i])), (0, x[0]))[1]


def loop_until_large(x):
    return tf.while_loop(lambda h: tf.reduce_sum(h * h) < 50, lambda h: h * 1.5 + tf.sin(x), [x])


def loop_without_iterations(x):
    return tf.while_loop(lambda h: tf.reduce_sum(h) > 50, lambda h: h * h * x, [x])


def branch_in_loop(x):
    def body(i, h):
        return i + 1, tf.cond(tf.equal(i % 2, 0), lambda: tf.sin(h) * x, lambda: h * h)

    return tf.while_loop(lambda i, h: i < 5, body, (0, x))[1]


def loop_in_branch(x):
    return tf.cond(x[1, 0, 0] < 9, lambda: counted_loop(x), lambda: tf.scan(tf.multiply, x)[-1])


def nested_loops(x):
    def body(i, h):
        return i + 1, tf.while_loop(lambda j, g: j <= i, lambda j, g: (j + 1, tf.sin(g) * x), (0, h))[1]

    return tf.while_loop(lambda i, h: i < 3, body, (0, x))[1]


def scan(x):
    return tf.scan(lambda total, row: tf.tanh(total * row + row), x)


def nested_maps(x):
    return tf.map_fn(lambda rows: tf.map_fn(lambda row: row * tf.reduce_sum(rows * row), rows), x)


def array_read_twice(x):
    rows = tf.TensorArray(tf.float32, 4).unstack(x)
    return rows.read(0) * rows.read(2)


def array_as_loop_state(x):
    def body(i, rows):
        return i + 1, rows.write(i + 1, tf.sin(rows.read(i)) * x[i])

    rows = tf.TensorArray(tf.float32, 4, clear_after_read=False).write(0, x[0])
    return tf.while_loop(lambda i, rows: i < 3, body, (0, rows))[1].stack()


def gather_in_loop(x):
    return tf.while_loop(lambda i, h: i < 3, lambda i, h: (i + 1, h * tf.gather(x, [i, 0])), (0, x[:2]))[1]


def recurrent(x):
    cell = tf.nn.rnn_cell.GRUCell(2, kernel_initializer=tf.constant_initializer(np.sin(np.arange(8))))
    outputs, _ = tf.nn.bidirectional_dynamic_rnn(cell, cell, x, [3, 1, 2, 3], dtype=tf.float32)
    return tf.concat(outputs, 2)


def resizing(x):
    images = tf.reshape(x, [1, 4, 3, 2])
    methods = (tf.image.resize_bilinear, tf.image.resize_nearest_neighbor, tf.image.resize_bicubic)
    crop = tf.image.crop_and_resize(images, tf.sigmoid(tf.reshape(x[0, :2], [1, 4])), [0], [5, 5])
    return crop * tf.add_n([resize(images, [5, 5], align_corners=True) for resize in methods])


def sparse_values(x):
    a = tf.SparseTensor([[0, 0], [2, 1]], x[0, 1], [4, 2])
    b = tf.sparse_add(a, tf.SparseTensor([[0, 0], [1, 1]], x[1, 1], [4, 2]))
    return tf.sparse_fill_empty_rows(tf.sparse_slice(b, [0, 0], [4, 1]), x[2, 0, 0])[0].values


def function_call(x):
    @function.Defun(tf.float32, func_name="swap", python_grad_func=lambda op, g: g)
    def swap(value):
        return tf.concat(tf.split(tf.identity(value), 2)[::-1], 0)

    return tf.reshape(swap(x), [4, 3, 2])


MODELS = [
    counted_loop,
    loop_until_large,
    loop_without_iterations,
    branch_in_loop,
    loop_in_branch,
    nested_loops,
    scan,
    nested_maps,
    array_read_twice,
    array_as_loop_state,
    gather_in_loop,
    recurrent,
    resizing,
    sparse_values,
    function_call,
]

with zipfile.ZipFile("gradients.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    for model in MODELS:
        with tf.Graph().as_default() as graph, tf.Session() as sess:
            x = tf.placeholder(tf.float32, [None, 3, 2], name="x")
            y = tf.identity(model(x), name="y")
            slope = tf.identity(tf.convert_to_tensor(tf.gradients(tf.square(y), x)[0]), name="slope")
            tf.global_variables_initializer().run()
            values = {"x": X, "y": y.eval({x: X}), "slope": slope.eval({x: X})}
            archive.writestr(model.__name__ + ".pb", graph.as_graph_def().SerializeToString())
            archive.writestr(model.__name__ + ".json", json.dumps({k: v.tolist() for k, v in values.items()}))
