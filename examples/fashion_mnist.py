"""Train an MLP or a convnet on Fashion-MNIST: `tf1compat examples/fashion_mnist.py [--model convnet]`.

It reads the files of Debian's dataset-fashion-mnist if they are there, and downloads them otherwise.
"""

import argparse
import os
import time

import numpy as np
import tensorflow as tf
from PIL import Image, ImageDraw
from tensorflow.examples.tutorials.mnist import input_data

DEBIAN_FOLDER = "/usr/share/datasets/fashion-mnist"
SOURCE_URL = "https://github.com/zalandoresearch/fashion-mnist/raw/master/data/fashion/"
CLASSES = ["T-shirt", "trousers", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "boot"]
BATCH = 100


def mlp(x, training):
    for units in (256, 128):
        x = tf.layers.dense(x, units, tf.nn.relu)
    return tf.layers.dense(x, len(CLASSES))


def convnet(x, training):
    x = tf.reshape(x, [-1, 28, 28, 1])
    for filters in (32, 64):
        x = tf.layers.max_pooling2d(tf.layers.conv2d(x, filters, 3, padding="same", activation=tf.nn.relu), 2, 2)
    x = tf.layers.dense(tf.layers.flatten(x), 128, tf.nn.relu)
    return tf.layers.dense(tf.layers.dropout(x, 0.3, training=training), len(CLASSES))


def save_picture(path, images, guesses, labels):
    """Draw each image above its predicted class: green where that is right, red where not."""
    columns, side, margin = 8, 84, 18
    sheet = Image.new("RGB", (columns * (side + 6), len(images) // columns * (side + margin)), "white")
    for index, (image, guess, label) in enumerate(zip(images, guesses, labels)):
        left, top = index % columns * (side + 6) + 3, index // columns * (side + margin)
        tile = Image.fromarray(np.uint8(255 - 255 * image.reshape(28, 28))).resize((side, side))
        sheet.paste(tile, (left, top))
        text = CLASSES[guess] if guess == label else f"{CLASSES[guess]}/{CLASSES[label]}"
        ImageDraw.Draw(sheet).text((left, top + side), text, fill="green" if guess == label else "red")
    sheet.save(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", choices=["mlp", "convnet"], default="mlp")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--data", default=DEBIAN_FOLDER if os.path.isdir(DEBIAN_FOLDER) else "fashion-mnist")
    parser.add_argument("--picture", default="predictions.png")
    options = parser.parse_args()
    data = input_data.read_data_sets(options.data, source_url=SOURCE_URL, validation_size=0, seed=1)

    tf.set_random_seed(0)
    x, labels = tf.placeholder(tf.float32, [None, 784]), tf.placeholder(tf.int32, [None])
    training = tf.placeholder_with_default(False, [])
    logits = {"mlp": mlp, "convnet": convnet}[options.model](x, training)
    guess = tf.argmax(logits, 1)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    steps, step = data.train.num_examples // BATCH, tf.train.create_global_step()
    train = tf.train.AdamOptimizer(tf.train.cosine_decay(0.002, step, options.epochs * steps)).minimize(loss, step)

    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for epoch in range(1, options.epochs + 1):
            started, losses = time.time(), []
            for _ in range(steps):
                images, classes = data.train.next_batch(BATCH)
                losses.append(session.run([loss, train], {x: images, labels: classes, training: True})[0])
            guesses = np.concatenate([session.run(guess, {x: part}) for part in np.split(data.test.images, 20)])
            accuracy = np.mean(guesses == data.test.labels)
            seconds = time.time() - started
            print(
                f"epoch {epoch}  loss {np.mean(losses):.3f}  test accuracy {accuracy:.2%}  ({seconds:.1f} s)",
                flush=True,
            )
    save_picture(options.picture, data.test.images[:32], guesses, data.test.labels)
    print("Saved", options.picture)


if __name__ == "__main__":
    main()
