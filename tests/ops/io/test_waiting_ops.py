"""One run that both gives and takes elements finishes, as in TF, whichever op was built first."""

import pytest

import tf1compat as tf

PATIENT = tf.RunOptions(timeout_in_ms=20000)


def queue_ends(capacity):
    queue = tf.FIFOQueue(capacity, tf.int64, [[]])
    return queue.enqueue, queue.dequeue


def staging_ends(capacity):
    area = tf.contrib.staging.StagingArea([tf.int64], [[]], capacity=capacity)
    return lambda value: area.put([value]), lambda: tf.reshape(area.get(), [])


@pytest.mark.parametrize("ends", [queue_ends, staging_ends])
@pytest.mark.parametrize("take_first", [False, True])
@pytest.mark.parametrize("full", [False, True])
def test_a_run_gives_and_takes_when_empty_and_when_full(ends, take_first, full):
    give, take = ends(1)
    taken = take() if take_first else None
    given = give(10 * tf.data.Dataset.range(9).make_one_shot_iterator().get_next())
    taken = taken if take_first else take()
    with tf.Session() as session:
        if full:
            session.run(given)
        assert [session.run([taken, given], options=PATIENT)[0] for _ in range(4)] == [0, 10, 20, 30]


@pytest.mark.parametrize("ends", [queue_ends, staging_ends])
def test_a_run_that_takes_from_elsewhere_still_waits_for_room(ends):
    (give, _), (give_other, take_other) = ends(1), ends(2)
    one = tf.constant(1, tf.int64)
    with tf.Session() as session:
        session.run([give(one), give_other(one)])
        with pytest.raises(tf.errors.DeadlineExceededError):
            session.run([give(one), take_other()], options=tf.RunOptions(timeout_in_ms=30))


def test_a_dequeue_waits_for_an_enqueue_that_follows_a_write():
    queue, counter = tf.FIFOQueue(5, tf.int32, [[]]), tf.Variable(0)
    taken = queue.dequeue_many(2)
    given = queue.enqueue_many(counter.assign_add(1) * [1, -1])
    with tf.Session() as session:
        session.run(counter.initializer)
        assert [session.run([taken, given], options=PATIENT)[0].tolist() for _ in range(3)] == [
            [1, -1],
            [2, -2],
            [3, -3],
        ]


def test_a_loop_of_dequeues_goes_after_the_enqueue():
    queue = tf.FIFOQueue(5, tf.int32, [[]])
    _, total = tf.while_loop(lambda i, _: i < 3, lambda i, total: (i + 1, total + queue.dequeue()), [0, 0])
    given = queue.enqueue_many(tf.data.Dataset.from_tensors([0, 1, 2]).make_one_shot_iterator().get_next() + 1)
    with tf.Session() as session:
        assert session.run([total, given], options=PATIENT)[0] == 6


def test_a_reader_gets_the_file_name_of_the_same_run(tmp_path):
    (tmp_path / "lines").write_text("first\n")
    names = tf.FIFOQueue(1, tf.string)
    line = tf.TextLineReader().read(names).value
    with tf.Session() as session:
        assert session.run([line, names.enqueue(str(tmp_path / "lines"))], options=PATIENT)[0] == b"first"
