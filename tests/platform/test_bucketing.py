"""Bucketing gives TF 1.15's batches."""

import contextlib

import tf1compat as tf


def test_lengths_between_the_same_boundaries_share_a_padded_batch():
    lengths = tf.FIFOQueue(10, tf.int32, [[]])
    length = lengths.dequeue()
    batch = tf.contrib.training.bucket_by_sequence_length(
        length,
        {"words": tf.fill([length], 7), "label": 1},
        2,
        [3],
        dynamic_pad=True,
        allow_smaller_final_batch=True,
        keep_input=length < 9,
    )
    batches = []
    with tf.Session() as session:
        session.run(lengths.enqueue_many([[1, 3, 9, 2, 4, 1]]))
        session.run(lengths.close())
        coordinator = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(session, coordinator)
        with contextlib.suppress(tf.errors.OutOfRangeError):
            while True:
                sizes, values = session.run(batch)
                batches.append((sizes.tolist(), values["words"].tolist()))
        coordinator.request_stop()
        coordinator.join(threads)
    assert sorted(batches) == [([1], [[7]]), ([1, 2], [[7, 0], [7, 7]]), ([3, 4], [[7, 7, 7, 0], [7, 7, 7, 7]])]
