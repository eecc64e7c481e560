"""Datasets and TensorArrays as elements, errors inside windows, and interleaving."""

import threading

import numpy as np
import pytest

import tf1compat as tf
from tests.data.test_variables_and_effects import Dataset, read_elements

END = tf.errors.OutOfRangeError


def test_a_list_of_datasets_is_sliced():
    datasets = Dataset.from_tensor_slices([Dataset.range(2), Dataset.range(5, 7)])
    assert read_elements(datasets.interleave(lambda dataset: dataset, 2), 5) == [0, 5, 1, 6, END]


def test_datasets_are_batched_and_unbatched():
    batches = Dataset.range(3).map(Dataset.from_tensors).batch(2).map(lambda batch: batch)
    assert read_elements(batches.unbatch().flat_map(lambda dataset: dataset), 4) == [0, 1, 2, END]


def test_a_tensor_array_grows_as_the_state_of_a_scan():
    def append(array, value):
        array = array.write(array.size(), value)
        return array, array.stack()

    empty = tf.TensorArray(tf.int64, 0, dynamic_size=True, element_shape=[])
    assert read_elements(Dataset.range(3).apply(tf.data.experimental.scan(empty, append)), 3) == [
        [0],
        [0, 1],
        [0, 1, 2],
    ]


def test_an_error_fails_only_the_windows_that_include_it():
    checked = Dataset.from_tensor_slices(np.float32([1, np.nan, 2, 0, np.nan, 0, 3, 0, 4]))
    windows = checked.map(lambda x: tf.check_numerics(x, "")).window(2, shift=2, stride=2, drop_remainder=True)
    invalid = tf.errors.InvalidArgumentError
    assert read_elements(windows.flat_map(lambda window: window.batch(2)), 5) == [[1, 2], invalid, invalid, [3, 4], END]


@pytest.mark.parametrize(
    "interleave",
    [
        lambda dataset, function: dataset.interleave(function, 3, num_parallel_calls=3),
        lambda dataset, function: dataset.apply(tf.data.experimental.parallel_interleave(function, 3)),
    ],
    ids=["interleave", "parallel_interleave"],
)
def test_interleaved_generators_run_concurrently_and_keep_their_order(interleave):
    barrier = threading.Barrier(3, timeout=20)

    def generate(index):
        barrier.wait()
        yield from (index, index + 10)

    dataset = interleave(Dataset.range(3), lambda index: Dataset.from_generator(generate, tf.int64, args=[index]))
    assert read_elements(dataset, 7) == [0, 1, 2, 10, 11, 12, END]
