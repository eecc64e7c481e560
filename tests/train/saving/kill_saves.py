"""Kills a loop of saves at random moments, and checks the checkpoint that is left: `python kill_saves.py DIR 200`."""

import itertools
import os
import random
import signal
import sys
import time
import traceback

import numpy as np

import tf1compat as tf


def build(sharded):
    variables = []
    for device in ("", "/cpu:0"):
        with tf.device(device):
            variables.append(tf.Variable(tf.zeros([100_000], tf.int32)))
    return variables, tf.train.Saver(max_to_keep=1, sharded=sharded)


def save_for_ever(folder, variables, saver, numbered, progress):
    sess = tf.Session()
    for step in itertools.count(1):
        for variable in variables:
            variable.load(np.full(100_000, step), sess)
        saver.save(sess, os.path.join(folder, "model"), step if numbered else None)
        os.write(progress, b".")


def kill_once(folder, sharded, numbered, delay):
    variables, saver = build(sharded)
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            save_for_ever(folder, variables, saver, numbered, writing)
        finally:
            traceback.print_exc()
            os._exit(1)
    os.close(writing)
    with open(reading, "rb") as progress:
        assert progress.read(1), "the first save failed"
        time.sleep(delay)
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL, "a later save failed"
        finished = 1 + len(progress.read())
    path = tf.train.latest_checkpoint(folder)
    with tf.Graph().as_default(), tf.Session() as sess:
        tf.train.import_meta_graph(path + ".meta").restore(sess, path)
        (step,) = np.unique(sess.run(tf.global_variables()))
    assert step in (finished, finished + 1), (step, finished)


def main(root, count):
    random.seed(0)
    for number, (sharded, numbered) in zip(range(int(count)), itertools.cycle(np.ndindex(2, 2))):
        with tf.Graph().as_default():
            # Later runs meet whatever earlier kills have left.
            kill_once(os.path.join(root, f"{sharded}{numbered}"), bool(sharded), numbered, random.uniform(0, 0.02))
        print("survived", number + 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
