"""Writes two small trained models in every format, or reads them back, on any TensorFlow or on tf1compat.

    python exchange_models.py MODULE write DIR     # also records what the models compute, in expected.json
    python exchange_models.py MODULE read DIR      # prints what the files compute, as JSON

data/*.tar.xz hold DIR as TF 1.15.5 and as tf1compat 0.1 wrote it. This file runs on Python 3.7.
"""

import importlib
import json
import os
import sys

import numpy as np


def wave(*shape):
    return np.sin(np.arange(np.prod(shape)) ** 2.0).reshape(shape).astype(np.float32)


def convnet(tf):
    x = tf.placeholder(tf.float32, [None, 6, 6, 2], name="x")
    training = tf.placeholder_with_default(False, [], name="training")
    hidden = tf.layers.conv2d(x, 3, 3, padding="same", use_bias=False)
    hidden = tf.nn.relu(tf.layers.batch_normalization(hidden, momentum=0.5, training=training))
    hidden = tf.layers.flatten(tf.layers.max_pooling2d(hidden, 2, 2))
    return tf.layers.dense(hidden, 3), tf.train.AdamOptimizer(0.01)


def recurrent(tf):
    x = tf.placeholder(tf.float32, [None, 5, 2], name="x")
    lengths = tf.placeholder(tf.int32, [None], name="lengths")
    outputs, state = tf.nn.dynamic_rnn(tf.nn.rnn_cell.LSTMCell(4), x, lengths, dtype=tf.float32)
    hidden = tf.concat([tf.reduce_mean(outputs, 1), state.c], 1)
    return tf.layers.dense(hidden, 3), tf.train.MomentumOptimizer(0.3, 0.9)


MODELS = {
    "convnet": (convnet, {"x:0": wave(4, 6, 6, 2)}, {"training:0": True}),
    "recurrent": (recurrent, {"x:0": wave(4, 5, 2), "lengths:0": [5, 2, 4, 1]}, {}),
}


def build(tf, name):
    tf.set_random_seed(1)
    logits, optimizer = MODELS[name][0](tf)
    tf.nn.softmax(logits, name="scores")
    losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=[0, 2, 1, 2], logits=logits)
    loss = tf.reduce_mean(losses, name="loss")
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        optimizer.minimize(loss, tf.train.get_or_create_global_step())


def scores(sess, name, tensor="scores:0"):
    return sess.run(tensor, MODELS[name][1]).tolist()


def train(sess, name):
    feed = {**MODELS[name][1], **MODELS[name][2]}
    step = sess.graph.get_collection("train_op")[0]
    return [float(sess.run(["loss:0", step], feed)[0]) for _ in range(3)]


def write(tf, name, folder):
    os.makedirs(folder)
    with tf.Graph().as_default() as graph, tf.Session() as sess:
        build(tf, name)
        sess.run(tf.global_variables_initializer())
        train(sess, name)
        tf.train.Saver(save_relative_paths=True).save(sess, os.path.join(folder, "model"))
        frozen = tf.graph_util.convert_variables_to_constants(sess, graph.as_graph_def(), ["scores"])
        tf.train.write_graph(frozen, folder, "frozen.pb", as_text=False)
        inputs = {key[:-2]: graph.get_tensor_by_name(key) for key in MODELS[name][1]}
        outputs = {"scores": graph.get_tensor_by_name("scores:0")}
        tf.saved_model.simple_save(sess, os.path.join(folder, "export"), inputs, outputs)
        expected = {"scores": scores(sess, name), "losses": train(sess, name)}
    with open(os.path.join(folder, "expected.json"), "w") as file:
        json.dump(expected, file)


def read_checkpoint(tf, sess, name, folder):
    build(tf, name)
    tf.train.Saver().restore(sess, tf.train.latest_checkpoint(folder))
    return {"scores": scores(sess, name), "losses": train(sess, name)}


def read_meta_graph(tf, sess, name, folder):
    tf.train.import_meta_graph(os.path.join(folder, "model.meta")).restore(sess, os.path.join(folder, "model"))
    result = {"scores": scores(sess, name)}
    # TensorFlow can't run the gradient nodes that tf1compat writes.
    if tf.__name__ == "tf1compat":
        result["losses"] = train(sess, name)
    return result


def read_frozen_graph(tf, sess, name, folder):
    with open(os.path.join(folder, "frozen.pb"), "rb") as file:
        tf.import_graph_def(tf.GraphDef.FromString(file.read()), name="")
    return {"scores": scores(sess, name)}


def read_saved_model(tf, sess, name, folder):
    meta_graph = tf.saved_model.loader.load(sess, ["serve"], os.path.join(folder, "export"))
    return {"scores": scores(sess, name, meta_graph.signature_def["serving_default"].outputs["scores"].name)}


def serve_in_tf2(tf, name, folder):
    serve = tf.saved_model.load_v2(os.path.join(folder, "export")).signatures["serving_default"]
    result = serve(**{key[:-2]: tf.constant(value) for key, value in MODELS[name][1].items()})
    return {"scores": result["scores"].numpy().tolist()}


READERS = {
    "checkpoint": read_checkpoint,
    "meta_graph": read_meta_graph,
    "frozen_graph": read_frozen_graph,
    "saved_model": read_saved_model,
}


def read(tf, name, folder, form):
    if form == "tf2_signature":
        return serve_in_tf2(tf, name, folder)
    with tf.Graph().as_default(), tf.Session() as sess:
        return READERS[form](tf, sess, name, folder)


def main(module, action, root, *forms):
    tf = importlib.import_module(module)
    folders = {name: os.path.join(root, name) for name in MODELS}
    if action == "write":
        for name, folder in folders.items():
            write(tf, name, folder)
    else:
        forms = forms or READERS
        print(json.dumps({name: {f: read(tf, name, folders[name], f) for f in forms} for name in MODELS}))


if __name__ == "__main__":
    main(*sys.argv[1:])
