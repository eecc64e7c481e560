"""Names for the rows of rnn.txt."""
# ruff: noqa: F821

cells, rnn = tf.nn.rnn_cell, tf.contrib.rnn


def plain(count):
    return [cells.BasicRNNCell(1) for _ in range(count)]


def seeded():
    tf.set_random_seed(1)


def once(cell, *shape):
    """Two steps of a cell from a state that is not zero."""
    seeded()
    x = f32(2, *(shape or (3,)))
    return cell(x, cell(x, cell.zero_state(2, tf.float32))[1])


class OldStyle(cells.RNNCell):
    state_size = output_size = 2

    def __init__(self):
        pass

    def __call__(self, inputs, state, scope=None):
        with tf.variable_scope(scope or type(self).__name__):
            output = tf.tanh(tf.matmul(inputs, tf.get_variable("w", [3, 2])) + state)
        return output, output


class NewStyle(cells.RNNCell):
    state_size = output_size = 2

    def call(self, inputs, state):
        output = tf.layers.dense(inputs, 2) * tf.get_variable("gain", [2]) + state
        return output, output


def feed_sequence(x, lengths):
    array = tf.TensorArray(tf.float32, 3, clear_after_read=False).unstack(x)

    def loop_fn(time, output, state, total):
        if output is None:
            state, total = tf.zeros([2, 2]), tf.constant(0.0)
        else:
            total += tf.reduce_sum(output)
        return time >= lengths, array.read(tf.minimum(time, 2)), state, output, total

    return loop_fn


class Saver:
    def state(self, name):
        return tf.ones([2, 2])

    def save_state(self, name, value):
        return tf.identity(value)
