"""Input pipelines. Run here on TensorFlow 1.15.5, this records their graphs and elements in pipelines.zip."""

import json
import os
import tempfile
import zipfile


def shuffled(tf, data):
    offset = tf.placeholder_with_default(100, [])
    rows = data.Dataset.from_tensor_slices((list(range(7)), list("abcdefg"))).shuffle(4, seed=3).repeat(2)
    rows = rows.map(lambda number, letter: number + offset, 2).filter(lambda number: number > 100)
    return rows.batch(5).prefetch(1).make_initializable_iterator()


def padded(tf, data):
    rows = data.Dataset.range(1, 4).flat_map(lambda n: data.Dataset.range(n).map(lambda i: tf.range(i + n)))
    return rows.skip(1).padded_batch(2, [None], tf.constant(-1, tf.int64), True).make_one_shot_iterator()


def from_files(tf, data):
    lines = data.Dataset.from_tensors("numbers.txt").interleave(data.TextLineDataset, 1)
    records = data.FixedLengthRecordDataset("numbers.txt", 3, header_bytes=1, footer_bytes=2)
    pairs = data.Dataset.zip((lines, records))
    fused = data.experimental.map_and_batch(lambda a, b: tf.to_int32(tf.decode_raw(a + b, tf.uint8)), 2)
    return pairs.apply(fused).make_one_shot_iterator()


def grouped(tf, data):
    modulus, step = tf.constant(2, tf.int64), tf.constant(3, tf.int64)
    sums = data.Dataset.range(6).apply(data.experimental.scan(step, lambda total, n: (total + n * step, total)))
    windows = data.experimental.group_by_window(lambda n: n % modulus, lambda _, rows: rows.batch(step), 2)
    return sums.apply(windows).make_initializable_iterator()


PIPELINES = {pipeline.__name__: pipeline for pipeline in (shuffled, padded, from_files, grouped)}


def graph_def(tf, name):
    with tf.Graph().as_default() as graph:
        iterator = PIPELINES[name](tf, tf.data)
        tf.identity(iterator.get_next(), name="next")
        tf.group([] if name in ("padded", "from_files") else iterator.initializer, name="begin")
    return graph.as_graph_def()


def elements(tf, serialized):
    with open("numbers.txt", "w") as file:
        file.write("12\n34\n56\n78\n")
    found = []
    with tf.Graph().as_default(), tf.Session() as sess:
        tf.import_graph_def(tf.GraphDef.FromString(serialized), name="")
        sess.run("begin")
        try:
            while True:
                found.append(sess.run("next:0").tolist())
        except tf.errors.OutOfRangeError:
            return found


if __name__ == "__main__":
    import tensorflow

    with zipfile.ZipFile("pipelines.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        os.chdir(tempfile.mkdtemp())
        for pipeline in PIPELINES:
            content = graph_def(tensorflow, pipeline).SerializeToString()
            archive.writestr(pipeline + ".pb", content)
            archive.writestr(pipeline + ".json", json.dumps(elements(tensorflow, content)))
