"""Sequence models agree with exhaustive search, and old ways of writing cells still work."""

import collections
import itertools

import numpy as np
import pytest

import tf1compat as tf


def labelling_probabilities(logits):
    """Sum the probabilities of all paths by the labels that they spell."""
    chances = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
    steps, classes = logits.shape
    found = collections.Counter()
    for path in itertools.product(range(classes), repeat=steps):
        labels = tuple(label for label, _ in itertools.groupby(path) if label != classes - 1)
        found[labels] += chances[range(steps), path].prod()
    return found


def run(fetches):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return session.run(fetches)


def test_the_ctc_loss_of_every_labelling_is_that_of_its_paths():
    logits = np.random.RandomState(0).normal(size=(5, 3))
    expected = labelling_probabilities(logits)
    padded = [[*labels, *[0] * (5 - len(labels))] for labels in expected]
    batch = np.repeat(logits[:, None], len(padded), 1)
    loss = tf.nn.ctc_loss_v2(padded, batch, [len(labels) for labels in expected], [5] * len(padded), blank_index=-1)
    np.testing.assert_allclose(np.exp(-run(loss)), list(expected.values()), 1e-5)


def test_the_ctc_loss_of_a_long_sequence_does_not_underflow():
    steps = 3000
    loss = tf.nn.ctc_loss(tf.SparseTensor([[0, 0]], [0], [1, 1]), tf.zeros([steps, 1, 4]), [steps])
    np.testing.assert_allclose(run(loss), steps * np.log(4) - np.log(steps * (steps + 1) / 2), 1e-5)


def test_a_wide_ctc_beam_finds_the_likeliest_labellings():
    logits = np.random.RandomState(1).normal(size=(5, 3))
    labels, chances = zip(*labelling_probabilities(logits).most_common(6))
    paths, scores = run(tf.nn.ctc_beam_search_decoder_v2(logits[:, None], [5], top_paths=6))
    assert tuple(tuple(path.values) for path in paths) == labels
    np.testing.assert_allclose(np.exp(scores[0]), chances, 1e-6)


def test_the_private_linear_map_takes_its_old_arguments():
    _linear, rnn_cell_impl = tf.contrib.rnn.python.ops.core_rnn_cell._linear, tf.python.ops.rnn_cell_impl
    zeros = tf.zeros([1, 2])
    outputs = [_linear([zeros, zeros], 1, True, 2.0, scope="a"), rnn_cell_impl._linear(zeros, 1, True, bias_start=3.0)]
    assert [v.op.name for v in tf.global_variables()] == ["a/kernel", "a/bias", "kernel", "bias"]
    assert [output.item() for output in run(outputs)] == [2, 3]


def test_buckets_share_one_cell_under_the_old_names():
    cell = tf.nn.rnn_cell.MultiRNNCell([tf.nn.rnn_cell.GRUCell(2) for _ in range(2)])
    ids, weights = [tf.constant([1])] * 2, [tf.ones([1])] * 2

    def model(sources, targets):
        return tf.nn.seq2seq.embedding_attention_seq2seq(sources, targets, cell, 3, 3, 2)

    model(ids, ids)
    made = tf.global_variables()
    tf.get_variable_scope().reuse_variables()
    _, losses = tf.nn.seq2seq.model_with_buckets(ids, ids, ids, weights, [(1, 1), (2, 2)], model)
    assert tf.global_variables() == made
    assert all(slope is not None for slope in tf.gradients(losses[1], made))


@pytest.mark.parametrize("option", ["bahdanau", "luong"])
def test_the_oldest_decoder_repeats_its_own_choices_when_trained_on_them(option):
    seq2seq, random = tf.contrib.seq2seq, np.random.RandomState(0)
    memory, state, table = (tf.constant(random.normal(size=s), tf.float32) for s in ((2, 5, 3), (2, 3), (3, 4)))
    cell, attention = tf.nn.rnn_cell.GRUCell(3), seq2seq.prepare_attention(memory, option, 3)
    free = seq2seq.attention_decoder_fn_inference(None, state, *attention, table, 0, -1, 2, 3)
    logits, _, _ = seq2seq.dynamic_rnn_decoder(cell, free)
    inputs = tf.gather(table, tf.pad(tf.argmax(logits, 2), [[0, 0], [1, 0]]))
    forced = seq2seq.attention_decoder_fn_train(state, *attention)
    found, expected = run([seq2seq.dynamic_rnn_decoder(cell, forced, inputs, [3, 2])[0], logits])
    assert expected.shape == (2, 3, 3) and expected.all()
    expected[1, 2] = 0
    np.testing.assert_allclose(found, expected, 1e-5)
