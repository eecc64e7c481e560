"""Queues between threads: nothing is lost, errors arrive, and nothing hangs."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tf1compat as tf


def drain(session, fetch):
    found = []
    with pytest.raises(tf.errors.OutOfRangeError):
        while True:
            found.append(session.run(fetch))
    return found


def started(coordinator=None):
    session = tf.Session()
    session.run([tf.local_variables_initializer(), tf.global_variables_initializer()])
    return session, tf.train.start_queue_runners(session, coordinator)


@pytest.mark.parametrize("through_python", [False, True])
def test_many_threads_pass_on_each_example_once_per_epoch(through_python):
    (number,) = tf.train.slice_input_producer([np.arange(200)], num_epochs=2)
    if through_python:
        number = tf.reshape(tf.py_func(lambda n: n, [number], tf.int64), [])
    batch = tf.train.shuffle_batch([number], 16, 40, 20, num_threads=4, allow_smaller_final_batch=True)
    coordinator = tf.train.Coordinator()
    session, threads = started(coordinator)
    assert sorted(np.concatenate(drain(session, batch))) == sorted(2 * list(range(200)))
    coordinator.request_stop()
    coordinator.join(threads, 10)


def test_a_runner_does_not_wait_for_more_input_than_there_is():
    source = tf.FIFOQueue(100, tf.int32, [[]])
    batch = tf.train.batch([source.dequeue() * 2], 2)
    session, _ = started()
    with session:
        session.run(source.enqueue_many([[1, 2]]))
        assert session.run(batch, options=tf.RunOptions(timeout_in_ms=20000)).tolist() == [2, 4]


def failing_batch():
    (text,) = tf.train.slice_input_producer([["1", "2", "3", "4", "x", "6"]], shuffle=False)
    return tf.train.batch(tf.decode_csv(text, [[0]]), 2)


def test_without_a_coordinator_an_error_reaches_the_run_after_the_good_batches():
    batch = failing_batch()
    session, _ = started()
    with session:
        assert [session.run(batch).tolist() for _ in range(2)] == [[1, 2], [3, 4]]
        with pytest.raises(tf.errors.InvalidArgumentError, match="not a valid int32"):
            session.run(batch)


def test_with_a_coordinator_the_run_names_the_error_and_join_raises_it():
    batch, coordinator = failing_batch(), tf.train.Coordinator()
    session, threads = started(coordinator)
    with pytest.raises(tf.errors.OutOfRangeError, match="not a valid int32"):
        for _ in range(3):
            session.run(batch)
    with pytest.raises(tf.errors.InvalidArgumentError):
        coordinator.join(threads, 10)


@pytest.mark.parametrize("ending", ["session", "queue"])
def test_closing_wakes_blocked_threads(ending):
    full, empty = tf.FIFOQueue(1, tf.int32, [[]]), tf.FIFOQueue(1, tf.string)
    reader, session = tf.TextLineReader(), tf.Session()
    blocked = [
        full.enqueue_many([[1, 2]]),
        full.enqueue_many([[3, 4]]),
        empty.dequeue(),
        reader.read(empty),
        reader.read(empty),
    ]
    size, closers = full.size(), [full.close(True), empty.close()]
    with ThreadPoolExecutor(len(blocked)) as pool:
        futures = [pool.submit(session.run, fetch) for fetch in blocked]
        while not session.run(size):
            pass
        session.close() if ending == "session" else session.run(closers)
        assert all(isinstance(future.exception(20), tf.errors.OpError | RuntimeError) for future in futures)


def test_a_dequeue_that_times_out_loses_nothing_and_a_fed_array_is_copied():
    queue, values = tf.FIFOQueue(5, tf.int64, [[1]]), np.array([[1], [2]])
    fed = tf.placeholder(tf.int64)
    with tf.Session() as session:
        session.run(queue.enqueue_many(fed), {fed: values})
        values[:] = 0
        with pytest.raises(tf.errors.DeadlineExceededError):
            session.run(queue.dequeue_many(3), options=tf.RunOptions(timeout_in_ms=10))
        assert session.run(queue.dequeue_many(2)).tolist() == [[1], [2]]


def test_a_program_that_stops_nothing_still_exits_quietly():
    program = """if 1:
        import tf1compat as tf
        batch = tf.train.shuffle_batch(tf.train.slice_input_producer([[1, 2]]), 2, 10**7, 1, num_threads=3)
        session = tf.Session()
        tf.train.start_queue_runners(session)
        session.run([batch, tf.data.Dataset.range(9).repeat().prefetch(10**9).make_one_shot_iterator().get_next()])
    """
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert (result.returncode, result.stderr) == (0, b"")


def test_runners_survive_a_meta_graph():
    tf.identity(tf.train.batch([tf.train.range_input_producer(4, 1, False).dequeue()], 2), "result")
    saved = tf.train.export_meta_graph()
    with tf.Graph().as_default():
        tf.train.import_meta_graph(saved)
        session, _ = started()
        assert np.ravel(drain(session, "result:0")).tolist() == [0, 1, 2, 3]


def test_buckets_hold_examples_of_like_length():
    length = tf.train.range_input_producer(12, 1).dequeue()
    lengths, _ = tf.contrib.training.bucket_by_sequence_length(length, [tf.range(length)], 2, [4, 8], dynamic_pad=True)
    session, _ = started()
    found = np.array(drain(session, lengths))
    assert sorted(found.ravel()) == list(range(12)) and (found[:, 0] // 4 == found[:, 1] // 4).all()


def test_slim_decodes_image_files_and_its_runners_stop_with_their_block(tmp_path):
    pixels, slim = np.full((8, 8, 3), 128, np.uint8), tf.contrib.slim
    with tf.Session() as session, tf.io.TFRecordWriter(str(tmp_path / "images")) as writer:
        for encoded in session.run([tf.image.encode_png(pixels), tf.image.encode_jpeg(pixels)]):
            feature = tf.train.Feature(bytes_list={"value": [encoded]})
            writer.write(tf.train.Example(features={"feature": {"image/encoded": feature}}).SerializeToString())
    features = {key: tf.FixedLenFeature([], tf.string, "") for key in ("image/encoded", "image/format")}
    decoder = slim.tfexample_decoder.TFExampleDecoder(features, {"image": slim.tfexample_decoder.Image()})
    dataset = slim.dataset.Dataset(str(tmp_path / "im*"), tf.TFRecordReader, decoder, 2, None)
    batch = tf.train.batch(
        slim.dataset_data_provider.DatasetDataProvider(dataset, 2).get(["image"]), 9, dynamic_pad=True
    )
    with tf.Session() as session, slim.queues.QueueRunners(session):
        np.testing.assert_array_equal(session.run(batch), [pixels] * 9)


def test_sampling_helpers_follow_their_probabilities():
    label = tf.cast(tf.random_uniform([], seed=1) < 0.25, tf.int32)
    helpers = tf.contrib.training
    _, balanced = helpers.stratified_sample([label], label, [0.5, 0.5], 200, [0.75, 0.25])
    ones = helpers.rejection_sample([label], lambda tensors: tf.cast(tensors[0], tf.float32), 5)
    (rows,), rates = helpers.weighted_resample([tf.range(2)], [1.0, 3.0], 500.0, seed=1)
    session, _ = started()
    with session:
        assert 0.35 < session.run(balanced).mean() < 0.65 and session.run(ones).all()
        rows, rates = session.run([rows, rates])
        assert 0.7 < rows.mean() < 0.8 and set(rates) == {250, 750}


def test_a_coordinator_hands_the_first_error_to_join():
    coordinator, rounds = tf.train.Coordinator(), iter([1, 0])
    tf.train.LooperThread.loop(coordinator, 0.001, lambda: 1 / next(rounds))
    with pytest.raises(ZeroDivisionError):
        coordinator.join()
    coordinator.clear_stop()
    coordinator.request_stop(tf.errors.OutOfRangeError(None, None, "a clean end"))
    gate = threading.Event()
    (straggler := threading.Thread(target=gate.wait)).start()
    with pytest.raises(RuntimeError, match="still running"):
        coordinator.join([straggler], 0.01)
    gate.set()
