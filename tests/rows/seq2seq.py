"""Names for the rows of seq2seq.txt."""
# ruff: noqa: F821

rnn, s2s, legacy = tf.contrib.rnn, tf.contrib.seq2seq, tf.contrib.legacy_seq2seq
tf.set_random_seed(1)


def fixed_seeds():
    """Make the variables' first values independent of the number of nodes before them."""
    tf.get_variable_scope().set_initializer(tf.random_normal_initializer(seed=4))


def table():
    return tf.get_variable("table", [4, 2], initializer=tf.random_normal_initializer(stddev=2, seed=5))


def symbols(steps):
    return [i32(2, hi=4, static=[None]) for _ in range(steps)]


def decode(helper, cell=None, **options):
    cell = cell or rnn.BasicRNNCell(2)
    state = cell.zero_state(2, tf.float32)
    return s2s.dynamic_decode(s2s.BasicDecoder(cell, helper, state, tf.layers.Dense(4)), **options)


def attend(mechanism, **options):
    """Two steps of an attention cell."""
    cell = s2s.AttentionWrapper(rnn.BasicRNNCell(2), mechanism, **options)
    x = f32(2, 1)
    return cell(x, cell(x, cell.zero_state(2, tf.float32))[1])


def search(cell, state, **options):
    decoder = s2s.BeamSearchDecoder(cell, table(), fed([0, 1]), 3, state, 3, tf.layers.Dense(4), **options)
    return s2s.dynamic_decode(decoder, maximum_iterations=5)
