"""Input pipelines that feed a training step.

Pipelines work ahead in blocks, so each timed step is a round of many batches.
"""

import numpy as np
import tensorflow as tf

from benchmarks.declaring import steps
from benchmarks.parts import cross_entropy, dense, integers, normal


def rounds(inputs, labels, batches):
    """Return a step that trains a linear classifier on some batches."""
    inputs = tf.reshape(inputs, [-1, int(np.prod(inputs.shape.as_list()[1:]))])
    loss = cross_entropy(dense(inputs, 10), labels)
    fetches = [loss, tf.train.GradientDescentOptimizer(1e-3).minimize(loss)]
    return lambda session: np.mean([session.run(fetches)[0] for _ in range(batches)])


def rounds_over(dataset, batches):
    return rounds(*tf.data.make_one_shot_iterator(dataset).get_next(), batches)


def pixels(*shape):
    return integers(256, *shape).astype(np.uint8)


@steps(
    0.03, small={"width": 784, "batch": 100}, large={"width": 3072, "batch": 256}, held_out={"width": 64, "batch": 32}
)
def in_memory_dataset(width, batch):
    """TensorFlow 2 shuffles in another order than 1.15."""
    dataset = tf.data.Dataset.from_tensor_slices((pixels(10000, width), integers(10, 10000)))
    dataset = dataset.map(lambda x, y: (tf.cast(x, tf.float32) / 255 - 0.5, y))
    return rounds_over(dataset.shuffle(5000, seed=1).repeat().batch(batch).prefetch(1), 20)


def example(**features):
    return tf.train.Example(features=tf.train.Features(feature=features)).SerializeToString()


def floats(values):
    return tf.train.Feature(float_list=tf.train.FloatList(value=values))


@steps(
    small={"columns": 4, "batch_first": False},
    large={"columns": 30, "batch_first": True},
    held_out={"columns": 12, "batch_first": False},
)
def tfrecord_parsing(columns, batch_first):
    """Records of an image, a label and some numbers, parsed one by one or by the batch."""
    names = [f"column_{index}" for index in range(columns)]
    with tf.io.TFRecordWriter("data.tfrecord") as writer:
        for image, label, numbers in zip(pixels(3000, 784), integers(10, 3000), normal(3000, columns, 2)):
            image = tf.train.Feature(bytes_list=tf.train.BytesList(value=[image.tobytes()]))
            label = tf.train.Feature(int64_list=tf.train.Int64List(value=[label]))
            writer.write(example(image=image, label=label, **dict(zip(names, map(floats, numbers)))))
    features = dict.fromkeys(names, tf.FixedLenFeature([2], tf.float32))
    features.update(image=tf.FixedLenFeature([], tf.string), label=tf.FixedLenFeature([], tf.int64))

    def parse(records):
        parsed = (tf.parse_example if batch_first else tf.parse_single_example)(records, features)
        image = tf.cast(tf.decode_raw(parsed["image"], tf.uint8), tf.float32) / 255
        image.set_shape(records.shape.concatenate([784]))
        return tf.concat([image] + [parsed[name] for name in names], -1), parsed["label"]

    dataset = tf.data.TFRecordDataset("data.tfrecord").repeat()
    dataset = dataset.batch(128).map(parse, 2) if batch_first else dataset.map(parse, 2).batch(128)
    return rounds_over(dataset.prefetch(1), 20)


@steps(
    small={"columns": 8, "batch_first": False},
    large={"columns": 40, "batch_first": True},
    held_out={"columns": 20, "batch_first": False},
)
def csv_parsing(columns, batch_first):
    table = np.column_stack([integers(10, 5000), normal(5000, columns)])
    np.savetxt("data.csv", table, ["%d"] + ["%.4f"] * columns, ",")

    def parse(lines):
        label, *numbers = tf.decode_csv(lines, [[0]] + [[0.0]] * columns)
        return tf.stack(numbers, -1), label

    dataset = tf.data.TextLineDataset("data.csv").repeat()
    dataset = dataset.batch(128).map(parse, 2) if batch_first else dataset.map(parse, 2).batch(128)
    return rounds_over(dataset.prefetch(1), 40)


@steps(
    0.02, small={"side": 64, "resized": 32}, large={"side": 400, "resized": 128}, held_out={"side": 200, "resized": 64}
)
def jpeg_decoding(side, resized):
    paths = [f"{index}.jpg" for index in range(64)]
    with tf.Graph().as_default(), tf.Session() as session:
        coarse = tf.placeholder(tf.float32, [side // 8, side // 8, 3])
        jpeg = tf.image.encode_jpeg(tf.cast(tf.image.resize_images(coarse, [side, side]), tf.uint8), quality=90)
        for path in paths:
            with open(path, "wb") as file:
                file.write(session.run(jpeg, {coarse: pixels(side // 8, side // 8, 3)}))

    def load(path, label):
        image = tf.image.convert_image_dtype(tf.image.decode_jpeg(tf.read_file(path), 3), tf.float32)
        return tf.image.resize_images(image, [resized, resized]) - 0.5, label

    dataset = tf.data.Dataset.from_tensor_slices((paths, integers(10, 64))).repeat()
    return rounds_over(dataset.map(load, 4).batch(32).prefetch(1), 2000 // side)


@steps(0.1, small={"threads": 2}, large={"threads": 16}, held_out={"threads": 4})
def cifar_queues(threads):
    """The reader and the augmentation of TensorFlow's CIFAR-10 tutorial. Threads make the order vary."""
    np.column_stack([integers(10, 5000).astype(np.uint8), pixels(5000, 3072)]).tofile("data.bin")
    _, record = tf.FixedLengthRecordReader(3073).read(tf.train.string_input_producer(["data.bin"]))
    values = tf.decode_raw(record, tf.uint8)
    image = tf.cast(tf.transpose(tf.reshape(values[1:], [3, 32, 32]), [1, 2, 0]), tf.float32)
    image = tf.image.random_flip_left_right(tf.random_crop(image, [24, 24, 3]))
    image = tf.image.random_contrast(tf.image.random_brightness(image, 63), 0.2, 1.8)
    pair = [tf.image.per_image_standardization(image), tf.cast(values[0], tf.int32)]
    return rounds(*tf.train.shuffle_batch(pair, 128, 1000 + 3 * 128, 1000, threads), 10)
