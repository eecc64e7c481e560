"""Expected values follow from the same operations on nested Python lists."""

import itertools

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.eager.context import eager_mode

ROWS = [[3, 1, 4], [], [5, 9], [2]]
NESTED = [[[1], [2, 3]], [], [[4, 5, 6], []]]


def to_list(value):
    return value.to_list() if hasattr(value, "to_list") else np.asarray(value).tolist()


CASES = [
    (ROWS, lambda x: x[2], [5, 9]),
    (ROWS, lambda x: x[::-2, 1:], [[], []]),
    (NESTED, lambda x: x[:, :1, -2:], [[[1]], [], [[5, 6]]]),
    (NESTED, lambda x: x[..., None][2, 0], [[4], [5], [6]]),
    (ROWS, lambda x: 10 - x * [[1], [2], [3], [4]], [[7, 9, 6], [], [-5, -17], [2]]),
    (
        NESTED,
        lambda x: x + tf.ragged.constant([[[10]], [[20]], [[30]]], ragged_rank=1).to_tensor(),
        [[[11], [12, 13]], [], [[34, 35, 36], []]],
    ),
    (ROWS, lambda x: tf.cast(tf.square(x), tf.float32) / 2, [[4.5, 0.5, 8], [], [12.5, 40.5], [2]]),
    (ROWS, lambda x: tf.reduce_sum(x, 0), [10, 10, 4]),
    (NESTED, lambda x: tf.reduce_sum(x, 1), [[3, 3], [], [4, 5, 6]]),
    (ROWS, lambda x: tf.reduce_mean(x[2:], -1), [7, 2]),
    (ROWS, lambda x: tf.reduce_any(x > 4, 1), [False, False, True, False]),
    (ROWS, lambda x: tf.concat([x[:2], x[2:]], 1), [[3, 1, 4, 5, 9], [2]]),
    (ROWS, lambda x: tf.stack([x[:2], x[3:]]), [[[3, 1, 4], []], [[2]]]),
    (ROWS, lambda x: tf.tile(x[2:], [2, 2]), [[5, 9, 5, 9], [2, 2]] * 2),
    (ROWS, lambda x: tf.gather(x, [3, 0]), [[2], [3, 1, 4]]),
    (ROWS, lambda x: tf.gather(tf.range(10) * 2, x), [[6, 2, 8], [], [10, 18], [4]]),
    (ROWS, lambda x: tf.gather_nd(x, [[0, 2], [2, 0]]), [4, 5]),
    (ROWS, lambda x: tf.ragged.boolean_mask(x, x > 2), [[3, 4], [], [5, 9], []]),
    (ROWS, lambda x: tf.where(x > 3, x, -x), [[-3, -1, 4], [], [5, 9], [-2]]),
    (ROWS, lambda x: tf.ragged.range(x.row_lengths()), [[0, 1, 2], [], [0, 1], [0]]),
    (NESTED, lambda x: tf.sparse.to_dense(x.to_sparse())[2], [[4, 5, 6], [0, 0, 0]]),
    (ROWS, lambda x: tf.RaggedTensor.from_tensor(x.to_tensor(-1), padding=-1), ROWS),
    (ROWS, lambda x: tf.RaggedTensor.from_sparse(x.to_sparse()), ROWS),
    (ROWS, lambda x: tf.strings.reduce_join(tf.as_string(x), 1), [b"314", b"", b"59", b"2"]),
    (ROWS, lambda x: tf.strings.unicode_decode(tf.strings.unicode_encode(x, "UTF-8"), "UTF-8"), ROWS),
]


@pytest.mark.parametrize(("rows", "compute", "expected"), CASES)
def test_results_in_eager_mode_and_from_a_fed_graph(rows, compute, expected):
    with eager_mode():
        assert to_list(compute(tf.ragged.constant(rows))) == expected
    value = tf.ragged.constant_value(rows)
    with tf.Graph().as_default(), tf.Session() as session:
        placeholder = tf.ragged.placeholder(tf.int32, value.ragged_rank, [])
        assert to_list(session.run(compute(placeholder), {placeholder: value})) == expected


def test_column_slices_equal_pythons():
    with eager_mode():
        ragged = tf.ragged.constant(ROWS)
        for bounds in itertools.product([None, -5, -1, 1], [None, -2, 2, 7], [1, -1, 2]):
            assert ragged[:, slice(*bounds)].to_list() == [row[slice(*bounds)] for row in ROWS]


def test_gradients_reach_the_values():
    with eager_mode():
        values = tf.Variable([1.0, 2.0, 3.0])
        with tf.GradientTape() as tape:
            means = tf.reduce_mean(tf.RaggedTensor.from_row_lengths(values, [2, 1]), 1)
        assert tf.convert_to_tensor(tape.gradient(means, values)).numpy().tolist() == [0.5, 0.5, 1]


def test_datasets_and_functions_carry_ragged_tensors():
    with eager_mode():
        dataset = tf.data.Dataset.from_tensor_slices(tf.ragged.constant(NESTED)).map(lambda row: row + 1).batch(2)
        decrement = tf.function(lambda rows: rows - 1, [tf.RaggedTensorSpec([None, None, None], tf.int32)])
        assert [decrement(batch).to_list() for batch in dataset] == [NESTED[:2], NESTED[2:]]


@pytest.mark.parametrize(
    "compute",
    [
        lambda: tf.RaggedTensor.from_row_splits([1, 2, 3], [0, 2, 1, 3]),
        lambda: tf.RaggedTensor.from_row_lengths([1, 2, 3], [1, 1]),
        lambda: tf.ragged.constant([[1], [2, 3]]) + tf.ragged.constant([[1, 2], [3]]),
        lambda: tf.gather_nd(tf.ragged.constant(ROWS), [[1, 0]]),
    ],
)
def test_inconsistent_rows_are_rejected(compute):
    with eager_mode(), pytest.raises(tf.errors.InvalidArgumentError):
        compute()
