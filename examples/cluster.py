"""Train on Fashion-MNIST with one parameter server and two workers: `tf1compat examples/cluster.py [--sync]`.

Without --job_name it starts the three tasks on this machine. On several machines, run it on each with the same
--ps_hosts and --worker_hosts, and with that task's --job_name and --task_index.
"""

import argparse
import os
import subprocess
import sys

import numpy as np
import tensorflow as tf
from tensorflow.examples.tutorials.mnist import input_data

DEBIAN_FOLDER = "/usr/share/datasets/fashion-mnist"
SOURCE_URL = "https://github.com/zalandoresearch/fashion-mnist/raw/master/data/fashion/"


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ps_hosts", default="localhost:2222")
    parser.add_argument("--worker_hosts", default="localhost:2223,localhost:2224")
    parser.add_argument("--job_name", choices=["ps", "worker"])
    parser.add_argument("--task_index", type=int, default=0)
    parser.add_argument("--sync", action="store_true", help="average the workers' gradients")
    parser.add_argument("--steps", type=int, default=1200)
    parser.add_argument("--batch", type=int, default=100, help="images per worker and step")
    parser.add_argument("--checkpoints", help="a folder to save in, and to resume from")
    parser.add_argument("--data", default=DEBIAN_FOLDER if os.path.isdir(DEBIAN_FOLDER) else "fashion-mnist")
    return parser.parse_args()


def read_data(options):
    return input_data.read_data_sets(options.data, source_url=SOURCE_URL, validation_size=0)


def start_all(options, cluster):
    def start(job):
        command = [sys.executable, "-m", "tf1compat", *sys.argv, f"--job_name={job}"]
        return [subprocess.Popen([*command, f"--task_index={index}"]) for index in cluster.task_indices(job)]

    if not os.path.isdir(options.data):
        read_data(options)  # so that the workers don't all download it
    servers, workers = start("ps"), start("worker")
    try:
        return max(abs(worker.wait()) for worker in workers)
    finally:
        for task in servers + workers:
            task.terminate()
            task.wait()


def work(options, cluster, server):
    data, index, workers = read_data(options), options.task_index, cluster.num_tasks("worker")
    with tf.device(tf.train.replica_device_setter(worker_device=f"/job:worker/task:{index}", cluster=cluster)):
        tf.set_random_seed(0)
        x, labels = tf.placeholder(tf.float32, [None, 784]), tf.placeholder(tf.int64, [None])
        logits = tf.layers.dense(tf.layers.dense(x, 128, tf.nn.relu), 10)
        loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
        accuracy = tf.reduce_mean(tf.cast(tf.equal(tf.argmax(logits, 1), labels), tf.float32))
        global_step = tf.train.get_or_create_global_step()
        optimizer, hooks = tf.train.AdamOptimizer(0.002), []
        if options.sync:
            optimizer = tf.train.SyncReplicasOptimizer(optimizer, workers, workers)
            hooks.append(optimizer.make_session_run_hook(index == 0))
        train = optimizer.minimize(loss, global_step)

    with tf.train.MonitoredTrainingSession(
        server.target, index == 0, options.checkpoints, hooks=hooks, save_checkpoint_secs=10
    ) as session:
        step = session.run(global_step)
        print(f"worker {index} starts at step {step}", flush=True)
        while step < options.steps:
            rows = ((step * workers + index) * options.batch + np.arange(options.batch)) % data.train.num_examples
            _, step = session.run([train, global_step], {x: data.train.images[rows], labels: data.train.labels[rows]})
        scores = session.run([loss, accuracy], {x: data.test.images, labels: data.test.labels})
        print(f"worker {index} ends at step {step}: test loss {scores[0]:.5f}, accuracy {scores[1]:.2%}", flush=True)


def main():
    options = parse_options()
    cluster = tf.train.ClusterSpec({"ps": options.ps_hosts.split(","), "worker": options.worker_hosts.split(",")})
    if options.job_name is None:
        sys.exit(start_all(options, cluster))
    server = tf.train.Server(cluster, options.job_name, options.task_index)
    if options.job_name == "ps":
        server.join()
    else:
        work(options, cluster, server)


if __name__ == "__main__":
    main()
