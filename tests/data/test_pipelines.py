"""What rows cannot show of tf.data: threads, reading ahead, memory, graph files, and blocks against elements."""

import gc
import os
import threading
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tf1compat as tf
from tf1compat.runtime.vectorized.programs import VectorizedFunction

Dataset = tf.data.Dataset


def following(dataset):
    return dataset.make_one_shot_iterator().get_next()


def each(session, fetch):
    try:
        while True:
            yield session.run(fetch)
    except tf.errors.OutOfRangeError:
        return


def listed(dataset):
    with tf.Session() as session:
        return list(each(session, following(dataset)))


def workers_end():
    for thread in threading.enumerate():
        if thread.name == "tf.data worker":
            thread.join(10)
            assert not thread.is_alive()


def test_a_generator_runs_only_as_far_as_is_asked():
    made = []
    source = Dataset.from_generator(lambda: (made.append(n) or n for n in range(100)), tf.int64)
    element = following(source.map(lambda n: n + 1).batch(3))
    with tf.Session() as session:
        assert session.run(element).tolist() == [1, 2, 3]
        workers_end()
        assert made == [0, 1, 2]
        assert session.run(element).tolist() == [4, 5, 6]


def test_prefetch_works_ahead_by_its_size_and_no_more():
    made = []
    element = following(Dataset.from_generator(lambda: (made.append(n) or n for n in range(100)), tf.int64).prefetch(4))
    with tf.Session() as session:
        session.run(element)
        workers_end()
        assert len(made) == 5


def test_a_generator_may_reuse_its_buffer():
    def refill(buffer=np.zeros(1)):
        for buffer[0] in range(3):
            yield buffer

    assert listed(Dataset.from_generator(refill, tf.float64).batch(3))[0].ravel().tolist() == [0, 1, 2]


def test_editing_a_fed_array_after_the_initializer_changes_nothing():
    values, fed = np.arange(3), tf.placeholder(tf.int64, [None])
    iterator = Dataset.from_tensor_slices(fed).make_initializable_iterator()
    with tf.Session() as session:
        session.run(iterator.initializer, {fed: values})
        values[:] = 9
        assert list(each(session, iterator.get_next())) == [0, 1, 2]


def test_a_timeout_loses_no_element_and_closing_wakes_a_waiting_run():
    gates = [threading.Event(), threading.Event()]
    element = following(Dataset.from_generator(lambda: (gate.wait(20) for gate in gates), tf.bool))
    session = tf.Session()
    with pytest.raises(tf.errors.DeadlineExceededError):
        session.run(element, options=tf.RunOptions(timeout_in_ms=20))
    gates[0].set()
    assert session.run(element)
    threading.Timer(0.05, session.close).start()
    with pytest.raises(tf.errors.CancelledError):
        session.run(element)
    gates[1].set()


def test_threads_that_share_an_iterator_get_each_element_once():
    element, found = following(Dataset.range(900).map(lambda n: n * 2).shuffle(50).prefetch(1).batch(3)), []
    with tf.Session() as session:
        threads = [threading.Thread(target=lambda: found.extend(each(session, element))) for _ in range(4)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
    assert sorted(np.concatenate(found)) == list(range(0, 1800, 2))


def test_parallel_python_calls_overlap_and_keep_their_order():
    together = threading.Barrier(3, timeout=20)

    def meet(n):
        together.wait()
        return n

    assert listed(Dataset.range(6).map(lambda n: tf.py_func(meet, [n], tf.int64), 3)) == list(range(6))


def test_a_dropped_session_leaves_no_thread_and_an_endless_search_ends_with_its_session():
    tf.Session().run(following(Dataset.range(9).repeat().prefetch(2).map(lambda n: n)))
    with tf.Session() as session, pytest.raises(tf.errors.DeadlineExceededError):
        never = following(Dataset.range(9).repeat().filter(lambda n: n < 0))
        session.run(never, options=tf.RunOptions(timeout_in_ms=20))
    workers_end()


def test_string_handles_switch_between_iterators():
    handle = tf.placeholder(tf.string, [])
    element = tf.data.Iterator.from_string_handle(handle, tf.int64).get_next()
    sources = [Dataset.range(5), Dataset.range(10, 15), Dataset.from_tensors("text")]
    with tf.Session() as session:
        low, high, text = session.run([source.make_one_shot_iterator().string_handle() for source in sources])
        assert [session.run(element, {handle: h}) for h in (low, high, low)] == [0, 10, 1]
        for wrong in (text, b"nonsense"):
            with pytest.raises(tf.errors.InvalidArgumentError):
                session.run(element, {handle: wrong})


def test_a_pipeline_survives_a_meta_graph():
    fed = tf.placeholder(tf.int64, [None], "fed")
    nested = Dataset.from_tensor_slices(fed).flat_map(lambda n: Dataset.range(n).map(lambda k: k + fed[0]))
    iterator = tf.data.Iterator.from_structure(tf.int64)
    iterator.make_initializer(nested.batch(9), "start")
    iterator.get_next("next")
    tf.identity(following(Dataset.range(8).shuffle(8, seed=2).repeat(2).map(tf.negative).batch(4)), "shuffled")
    saved = tf.train.export_meta_graph()
    with tf.Graph().as_default(), tf.Session() as session:
        tf.train.import_meta_graph(saved)
        session.run("start", {"fed:0": [2, 3]})
        assert session.run("next:0").tolist() == [2, 3, 2, 3, 4]
        assert session.run("shuffled:0").tolist() == [-3, 0, -2, -5]


def test_a_saver_restores_the_position_in_an_unseeded_shuffle(tmp_path):
    iterator = Dataset.range(20).shuffle(20).repeat(2).make_one_shot_iterator()
    element, saver = iterator.get_next(), tf.train.Saver([tf.data.experimental.make_saveable_from_iterator(iterator)])
    with tf.Session() as session:
        [session.run(element) for _ in range(7)]
        path = saver.save(session, str(tmp_path / "model"))
        rest = list(each(session, element))
    with tf.Session() as session:
        saver.restore(session, path)
        assert list(each(session, element)) == rest and len(rest) == 33


def test_the_hook_resumes_training_where_its_input_stopped(tmp_path):
    config = SimpleNamespace(num_worker_replicas=1, save_checkpoints_secs=None, save_checkpoints_steps=100)

    def train():
        with tf.Graph().as_default():
            fetches = following(Dataset.range(9)), tf.train.create_global_step().assign_add(1)
            hook = tf.data.experimental.CheckpointInputPipelineHook(
                SimpleNamespace(config=config, model_dir=str(tmp_path))
            )
            with tf.train.MonitoredSession(hooks=[hook]) as session:
                return [session.run(fetches)[0] for _ in range(2)]

    assert [train(), train()] == [[0, 1], [2, 3]]


def test_a_file_cache_is_kept_only_after_a_whole_pass(tmp_path):
    def cached(count):
        elements = Dataset.range(count).map(lambda n: (tf.range(n), tf.SparseTensor([[n]], ["x"], [9])))
        return elements.cache(str(tmp_path / "cache"))

    assert len(listed(cached(9).take(1).concatenate(cached(9).take(0)))) == 1
    workers_end()
    gc.collect()
    assert not os.listdir(tmp_path)
    assert str(listed(cached(3))) == str(listed(cached(0)))


def test_a_query_gives_its_rows(tmp_path):
    query = "select 1, 'a', 0.5 union all select 2, null, 1"
    rows = tf.data.experimental.SqlDataset("sqlite", str(tmp_path / "db"), query, (tf.int32, tf.string, tf.float64))
    assert listed(rows) == [(1, b"a", 0.5), (2, b"", 1.0)]


def test_rejection_resampling_reaches_its_target():
    resample = tf.data.experimental.rejection_resample(
        lambda n: tf.cast(n % 10 < 1, tf.int32), [0.5, 0.5], [0.9, 0.1], 1
    )
    classes, _ = listed(Dataset.range(5000).apply(resample).batch(5000))[0]
    assert 0.45 < classes.mean() < 0.55


def test_streaming_a_larger_file_takes_no_more_memory(tmp_path):
    def peak(count):
        path = tmp_path / f"{count}.bin"
        path.write_bytes(bytes(count * 4096))
        records = tf.data.FixedLengthRecordDataset(str(path), 4096).map(lambda r: tf.decode_raw(r, tf.float32) + 1)
        total = tf.reduce_sum(following(records.shuffle(100).batch(50).prefetch(1)))
        with tf.Session() as session:
            tracemalloc.start()
            try:
                assert sum(each(session, total)) == count * 1024
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    assert peak(1500) + (3 << 20) > peak(15000)


def test_a_map_runs_on_blocks_and_gives_what_it_gives_element_by_element(monkeypatch):
    def augment(image):
        image = tf.image.random_flip_left_right(tf.random_crop(image, [3, 3, 3], seed=1), 2)
        return tf.image.per_image_standardization(tf.image.random_brightness(image, 1, 3))

    sizes, run = [], VectorizedFunction.__call__
    monkeypatch.setattr(VectorizedFunction, "__call__", lambda *given: sizes.append(given[2]) or run(*given))
    images = np.random.RandomState(0).rand(60, 5, 5, 3).astype(np.float32)
    together = listed(Dataset.from_tensor_slices(images).map(augment))
    assert len(sizes) <= 3
    singly = listed(Dataset.from_generator(lambda: images, tf.float32, [5, 5, 3]).map(augment))
    np.testing.assert_allclose(together, singly, atol=1e-5)


def batches(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


STAGES = {
    "take": (lambda d, n: d.take(3 * n), lambda items, n: items[: 3 * n]),
    "skip": (lambda d, n: d.skip(n), lambda items, n: items[n:]),
    "shard": (lambda d, n: d.shard(n, n // 2), lambda items, n: items[n // 2 :: n]),
    "repeat": (lambda d, n: d.cache().repeat(2), lambda items, n: items * 2),
    "filter": (lambda d, n: d.filter(lambda x: x % (n + 1) > 0), lambda items, n: [x for x in items if x % (n + 1)]),
    "sum": (lambda d, n: d.batch(n).map(tf.reduce_sum), lambda items, n: list(map(sum, batches(items, n)))),
    "rebatch": (lambda d, n: d.batch(n).prefetch(1).unbatch(), lambda items, n: items),
    "zip": (
        lambda d, n: Dataset.zip((d, d.skip(n))).map(tf.add),
        lambda items, n: list(map(sum, zip(items, items[n:]))),
    ),
}


@settings(max_examples=40)
@given(st.integers(0, 40), st.lists(st.tuples(st.sampled_from(sorted(STAGES)), st.integers(1, 5)), max_size=4))
def test_any_chain_of_stages_does_what_lists_do(count, chain):
    with tf.Graph().as_default():
        dataset, items = Dataset.range(count), list(range(count))
        for name, size in chain:
            dataset, items = STAGES[name][0](dataset, size), STAGES[name][1](items, size)
        assert listed(dataset) == items


@pytest.mark.parametrize("buffer_size", [1, 7, 500])
def test_a_shuffle_does_not_depend_on_how_its_input_is_cut(buffer_size):
    whole = Dataset.range(300)
    cut = whole.batch(11).flat_map(Dataset.from_tensor_slices)
    first, second = (listed(d.shuffle(buffer_size, seed=1).batch(300))[0].tolist() for d in (whole, cut))
    assert first == second and sorted(first) == list(range(300))


@pytest.mark.parametrize("side", [8, 120, 220])  # In one loop, on all cores, and each element by itself.
@pytest.mark.parametrize("kind", ["png", "jpeg"])
def test_images_are_decoded_in_order_and_a_bad_one_fails_alone(side, kind):
    shades = [shade for shade in range(50) if shade != 30]
    image = tf.placeholder(tf.uint8)
    with tf.Session() as session:
        encoded = tf.image.encode_png(image) if kind == "png" else tf.image.encode_jpeg(image, quality=100)
        files = [session.run(encoded, {image: np.full((side, side, 3), shade)}) for shade in shades]
        files.insert(30, files[0][:-30])
        dataset = Dataset.from_tensor_slices(files).map(lambda file: tf.image.decode_png(file, 3)[-1, -1, 0])
        shade = following(dataset)
        assert [session.run(shade) for _ in range(30)] == shades[:30]
        with pytest.raises(tf.errors.InvalidArgumentError):
            session.run(shade)
        assert list(each(session, shade)) == shades[30:]
