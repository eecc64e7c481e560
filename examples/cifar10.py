"""Train a convnet on CIFAR-10's binary files: `tf1compat examples/cifar10.py FOLDER [--pipeline queues]`.

FOLDER holds data_batch_*.bin and test_batch.bin, from https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz.
Each record is a label byte and then three planes, red, green and blue, of 32 x 32 bytes.
"""

import argparse
import glob
import os
import time

import numpy as np
import tensorflow as tf
from PIL import Image, ImageDraw

SIDE, CROP, CLASSES = 32, 24, 10
RECORD_BYTES = 1 + 3 * SIDE * SIDE
BATCH, SHUFFLED = 64, 2000


def decode(record):
    values = tf.decode_raw(record, tf.uint8)
    image = tf.transpose(tf.reshape(values[1:], [3, SIDE, SIDE]), [1, 2, 0])
    return tf.cast(image, tf.float32), tf.cast(values[0], tf.int32)


def augmented(record):
    image, label = decode(record)
    image = tf.image.random_flip_left_right(tf.random_crop(image, [CROP, CROP, 3]))
    image = tf.image.random_contrast(tf.image.random_brightness(image, 40), 0.6, 1.4)
    return image, label


def centred(record):
    image, label = decode(record)
    return tf.image.resize_image_with_crop_or_pad(image, CROP, CROP), label


def from_queues(paths):
    _, record = tf.FixedLengthRecordReader(RECORD_BYTES).read(tf.train.string_input_producer(paths))
    return tf.train.shuffle_batch(augmented(record), BATCH, SHUFFLED + 3 * BATCH, SHUFFLED, num_threads=4)


def from_dataset(paths):
    records = tf.data.FixedLengthRecordDataset(paths, RECORD_BYTES).shuffle(SHUFFLED).repeat()
    return records.map(augmented).batch(BATCH).prefetch(2).make_one_shot_iterator().get_next()


def convnet(images):
    with tf.variable_scope("convnet", reuse=tf.AUTO_REUSE):
        x = tf.image.per_image_standardization(images)
        for index, filters in enumerate((32, 64)):
            x = tf.layers.conv2d(x, filters, 3, padding="same", activation=tf.nn.relu, name=f"conv{index}")
            x = tf.layers.max_pooling2d(x, 2, 2)
        x = tf.layers.dense(tf.layers.flatten(x), 128, tf.nn.relu, name="hidden")
        return tf.layers.dense(x, CLASSES, name="logits")


def save_grid(path, images, labels, folder):
    """Draw augmented training images, each above its class."""
    names = [str(label) for label in range(CLASSES)]
    if os.path.exists(listing := os.path.join(folder, "batches.meta.txt")):
        with open(listing, encoding="utf-8-sig") as file:
            names = file.read().split()
    columns, side, margin = 8, 3 * CROP, 16
    sheet = Image.new("RGB", (columns * (side + 4), len(images) // columns * (side + margin)), "white")
    for index, (image, label) in enumerate(zip(images, labels)):
        left, top = index % columns * (side + 4) + 2, index // columns * (side + margin)
        sheet.paste(Image.fromarray(np.uint8(image.clip(0, 255))).resize((side, side)), (left, top))
        ImageDraw.Draw(sheet).text((left, top + side), names[label], fill="black")
    sheet.save(path)


def mean_of_all(session, iterator, values):
    session.run(iterator.initializer)
    parts = []
    try:
        while True:
            parts.append(session.run(values))
    except tf.errors.OutOfRangeError:
        return np.concatenate(parts).mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--pipeline", choices=["dataset", "queues"], default="dataset")
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--picture", default="samples.png")
    options = parser.parse_args()
    paths = sorted(glob.glob(os.path.join(glob.escape(options.folder), "data_batch_*.bin")))
    test_path = os.path.join(options.folder, "test_batch.bin")
    if not (paths and os.path.exists(test_path)):
        parser.error(f"{options.folder} must hold data_batch_*.bin and test_batch.bin")

    tf.set_random_seed(0)
    images, labels = {"dataset": from_dataset, "queues": from_queues}[options.pipeline](paths)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, convnet(images))
    step = tf.train.create_global_step()
    train = tf.train.AdamOptimizer(tf.train.cosine_decay(0.003, step, options.steps)).minimize(loss, step)
    tests = tf.data.FixedLengthRecordDataset(test_path, RECORD_BYTES).map(centred).batch(250)
    test_iterator = tests.make_initializable_iterator()
    test_images, test_labels = test_iterator.get_next()
    correct = tf.nn.in_top_k(convnet(test_images), test_labels, 1)

    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        coordinator = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(session, coordinator)
        try:
            save_grid(options.picture, *session.run([images, labels]), options.folder)
            print("Saved", options.picture)
            for done in range(0, options.steps, 500):
                count, started = min(500, options.steps - done), time.time()
                mean_loss = np.mean([session.run([loss, train])[0] for _ in range(count)])
                rate = count * BATCH / (time.time() - started)
                accuracy = mean_of_all(session, test_iterator, correct)
                report = f"loss {mean_loss:.3f}  test accuracy {accuracy:.1%}  ({rate:.0f} images/s)"
                print(f"step {done + count}  {report}", flush=True)
        finally:
            coordinator.request_stop()
            coordinator.join(threads)


if __name__ == "__main__":
    main()
