"""Random TensorArray programs give the values, gradients and errors of a plain Python list, in both tiers."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import tf1compat as tf
from tf1compat.runtime.policy import forced_tier

ROWS = np.arange(1.0, 17.0).reshape(8, 2)
indices = st.integers(0, 5)
writes = st.one_of(
    st.tuples(st.sampled_from(["write", "conditional write", "counted loop"]), st.tuples(indices)),
    st.tuples(st.sampled_from(["scatter", "indexed loop"]), st.lists(indices, min_size=1, max_size=3).map(tuple)),
)
reads = st.one_of(
    st.tuples(st.just("read"), st.tuples(indices)),
    st.tuples(st.sampled_from(["gather", "loop"]), st.lists(indices, min_size=1, max_size=3).map(tuple)),
    st.just(("stack", ())),
)


def list_written_indices(kind, targets):
    if kind == "counted loop":
        return range(targets[0])
    return () if kind == "conditional write" and targets[0] % 2 else targets


def compute_expected(size, is_dynamic, infer_shape, write_steps, read_step):
    """Return the entries read and the gradient of their sum, or None where TF 1.15 raises."""
    written = [index for step in write_steps for index in list_written_indices(*step)]
    size = max([size, *(index + 1 for index in written)]) if is_dynamic else size
    read = list(range(size) if read_step[0] == "stack" else read_step[1])
    gaps_are_zeros = infer_shape and written
    if len(set(written)) < len(written) or max(written + read, default=size) >= size:
        return None
    if not (gaps_are_zeros or set(read) <= set(written)):
        return None
    is_written = np.isin(np.arange(8), written)[:, None]
    return (ROWS**2 * is_written)[read], 2 * ROWS * is_written * np.bincount(read, minlength=8)[:, None]


def add_write(array, rows, kind, targets, count):
    if kind == "write":
        return array.write(targets[0], rows[targets[0]])
    if kind == "conditional write":
        return tf.cond(tf.equal(targets[0] % 2, 0), lambda: array.write(targets[0], rows[targets[0]]), lambda: array)
    if kind == "scatter":
        return array.scatter(targets, tf.gather(rows, targets))

    def body(i, array):
        index = i if kind == "counted loop" else targets[i]
        return i + 1, array.write(index, rows[index])

    return tf.while_loop(lambda i, _: i < (targets[0] if kind == "counted loop" else count), body, [0, array])[1]


def add_read(array, kind, targets):
    if kind == "loop":
        return tf.map_fn(array.read, targets, tf.float64)
    return (
        array.stack()
        if kind == "stack"
        else array.gather(targets)
        if kind == "gather"
        else array.read(targets[0])[None]
    )


@settings(max_examples=12)
@given(
    st.sampled_from([0, 2, 6]),
    st.booleans(),
    st.booleans(),
    st.booleans(),
    st.lists(writes, min_size=1, max_size=2),
    reads,
)
@example(0, True, True, False, [("counted loop", (4,))], ("read", (0,)))
@example(2, True, True, True, [("counted loop", (5,))], ("read", (4,)))
@example(0, True, True, False, [("scatter", (1, 5))], ("read", (1,)))
@example(6, False, True, True, [("indexed loop", (1, 2, 1))], ("stack", ()))
@example(6, False, False, True, [("counted loop", (3,))], ("loop", (1, 4)))
@example(6, False, True, True, [("scatter", (1, 1))], ("read", (1,)))
def test_both_tiers_behave_as_a_list(size, is_dynamic, infer_shape, feeds_indices, write_steps, read_step):
    expected = compute_expected(size, is_dynamic, infer_shape, write_steps, read_step)
    with tf.Graph().as_default():
        inputs = tf.placeholder(tf.float64, [8, None])
        feeds = {inputs: ROWS}

        def make_indices(values):
            if not feeds_indices:
                return tf.constant(values, tf.int32)
            placeholder = tf.placeholder(tf.int32, [len(values)])
            feeds[placeholder] = values
            return placeholder

        array = tf.TensorArray(tf.float64, size, is_dynamic, clear_after_read=False, infer_shape=infer_shape)
        for kind, targets in write_steps:
            array = add_write(array, tf.square(inputs), kind, make_indices(targets), len(targets))
        entries = add_read(array, read_step[0], make_indices(read_step[1]))
        fetches = [entries, tf.convert_to_tensor(tf.gradients(entries, inputs)[0])]
        for tier in ("numpy", "compiled"):
            with tf.Session() as session, forced_tier(tier):
                if expected is None:
                    with pytest.raises((tf.errors.InvalidArgumentError, tf.errors.UnimplementedError)):
                        session.run(fetches, feeds)
                else:
                    for actual_array, expected_array in zip(session.run(fetches, feeds), expected):
                        np.testing.assert_array_equal(actual_array, expected_array, err_msg=tier, strict=True)
