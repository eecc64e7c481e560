"""Write the files of `programs.py` into the working directory, and in `expected.json` how each program continues.

`data/version1.tar.xz` holds what tf1compat 0.1.0 wrote, and is never regenerated: a later format gets an archive
of its own. `data/expected.json` is TensorFlow 1.15's. To make either, in an empty directory:

    tf1compat write_files.py && tar cJf ../version1.tar.xz *
    $TF115_PYTHON write_files.py
"""

import json

import programs
import tensorflow as tf


def write_model(name, build_model):
    """Write a checkpoint, a meta graph and a SavedModel mid-training. Return the losses after a restore."""
    with tf.Graph().as_default():
        tf.set_random_seed(0)
        loss, train_op = build_model(tf)
        tf.add_to_collection("step", loss)
        tf.add_to_collection("step", train_op)
        saver = tf.train.Saver(save_relative_paths=True)
        with tf.Session() as session:
            session.run(tf.global_variables_initializer())
            programs.run_steps(session, loss, train_op)
            saver.save(session, f"{name}/model")
            if name == "control_flow":
                tf.train.write_graph(session.graph, name, "graph.pbtxt")
                builder = tf.saved_model.Builder("saved_model")
                signature = tf.saved_model.predict_signature_def({"unused": tf.constant(0)}, {"loss": loss})
                builder.add_meta_graph_and_variables(session, ["train"], {"loss": signature})
                builder.save()
        with tf.Session() as session:
            saver.restore(session, f"{name}/model")
            return programs.run_steps(session, loss, train_op)


def write_object_checkpoint():
    with tf.Graph().as_default(), tf.Session() as session:
        loss, train_op, checkpoint = programs.build_tracked_model(tf)
        session.run(tf.global_variables_initializer())
        programs.run_steps(session, loss, train_op)
        tf.train.CheckpointManager(checkpoint, "objects", max_to_keep=1).save()
        return programs.run_steps(session, loss, train_op)


def write_input_files():
    for index in range(2):
        with open(f"{index}.csv", "w") as file:
            file.write("file,row\n" + "".join(f"{index},{row}\n" for row in range(5)))
    with tf.io.TFRecordWriter("examples.tfrecord") as writer:
        for index in range(14):
            ids = tf.train.Feature(int64_list=tf.train.Int64List(value=[index] * (1 + index % 3)))
            writer.write(tf.train.Example(features=tf.train.Features(feature={"ids": ids})).SerializeToString())


def write_pipeline(name, build_dataset):
    """Write an iterator's position mid-epoch, and a meta graph with a one-shot iterator too. Return all elements."""
    with tf.Graph().as_default(), tf.Session() as session:
        dataset = build_dataset(tf)
        initializer, element, saver = programs.build_saveable_iterator(tf, dataset)
        for node in (initializer, element, tf.data.make_one_shot_iterator(dataset).get_next()):
            tf.add_to_collection("pipeline", node)
        session.run(initializer)
        consumed = [session.run(element) for _ in range(programs.CONSUMED_COUNT)]
        saver.save(session, f"{name}/iterator")
        return [value.tolist() for value in consumed + programs.read_remaining(tf, session, element)]


def write_cache():
    with tf.Graph().as_default(), tf.Session() as session:
        element = tf.data.make_one_shot_iterator(programs.build_cached_dataset(tf, 5)).get_next()
        programs.read_remaining(tf, session, element)


def main():
    write_input_files()
    write_cache()
    expected = {name: write_model(name, build_model) for name, build_model in programs.MODELS.items()}
    expected["objects"] = write_object_checkpoint()
    for name, build_dataset in {**programs.PIPELINES, "unseeded": programs.build_unseeded_shuffle}.items():
        expected[name] = write_pipeline(name, build_dataset)
    with open("expected.json", "w") as file:
        file.write("{\n" + ",\n".join(f'"{name}": {json.dumps(value)}' for name, value in expected.items()) + "\n}\n")


if __name__ == "__main__":
    main()
