"""The programs whose files are kept in `data/`. TensorFlow 1.15 runs them too, on Python 3.7."""

import numpy as np

STEP_COUNT = 3  # training steps before the save, and again after the restore
CONSUMED_COUNT = 4  # elements read before an iterator is saved


def make_array(*shape):
    return np.sin(np.arange(1, np.prod(shape) + 1) * 0.7).reshape(shape).astype(np.float32)


def make_variable(tf, name, *shape, **options):
    return tf.get_variable(name, initializer=make_array(*shape) / 2, **options)


def build_optimizers(tf):
    """Dense and sparse updates of ref and resource variables."""
    optimizers = [
        tf.train.GradientDescentOptimizer(0.1),
        tf.train.MomentumOptimizer(0.1, 0.9, use_nesterov=True),
        tf.train.AdamOptimizer(0.1),
        tf.train.RMSPropOptimizer(0.1, centered=True),
        tf.train.AdagradOptimizer(0.1),
        tf.train.FtrlOptimizer(0.1),
        tf.contrib.opt.LazyAdamOptimizer(0.1),
    ]
    losses, updates = [], []
    for index, optimizer in enumerate(optimizers):
        table = make_variable(tf, f"table{index}", 5, 3, use_resource=bool(index % 2))
        weights = make_variable(tf, f"weights{index}", 3, 2, use_resource=bool(index % 2))
        logits = tf.matmul(tf.nn.embedding_lookup(table, [0, 3, 3]), weights)
        losses.append(tf.losses.sparse_softmax_cross_entropy([0, 1, 1], logits))
        gradients, _ = tf.clip_by_global_norm(tf.gradients(losses[-1], [table, weights]), 0.5)
        updates.append(optimizer.apply_gradients(zip(gradients, [table, weights])))
    return tf.add_n(losses), tf.group(updates)


def build_convnet(tf):
    """Convolution, batch normalization, pooling and seeded dropout."""
    hidden = tf.nn.conv2d(make_array(2, 4, 4, 1), make_variable(tf, "filters", 3, 3, 1, 2), 1, "SAME")
    hidden = tf.nn.relu(tf.layers.batch_normalization(hidden, training=True))
    hidden = tf.nn.dropout(tf.layers.flatten(tf.nn.max_pool(hidden, 2, 2, "VALID")), rate=0.25, seed=1)
    loss = tf.nn.l2_loss(tf.matmul(hidden, make_variable(tf, "weights", 8, 1)) - 1)
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        return loss, tf.train.MomentumOptimizer(0.01, 0.9).minimize(loss)


def build_control_flow(tf):
    """Gradients through a cond in a loop and through a scan, and a gradient of a gradient."""
    weights = make_variable(tf, "weights", 2, 2)

    def update_state(index, state):
        return index + 1, tf.cond(index < 2, lambda: tf.tanh(tf.matmul(state, weights)), lambda: state * weights)

    _, state = tf.while_loop(lambda index, _: index < 3, update_state, [0, tf.constant(make_array(2, 2))])
    scanned = tf.scan(lambda total, row: tf.sigmoid(total * weights[0] + row), make_array(3, 2))
    (gradient,) = tf.gradients(tf.tanh(weights) * weights, weights)
    loss = tf.nn.l2_loss(state - 1) + tf.reduce_sum(scanned) + tf.nn.l2_loss(gradient)
    return loss, tf.train.GradientDescentOptimizer(0.1).minimize(loss)


def build_dynamic_rnn(tf):
    """An LSTM over sequences of different lengths."""
    cell = tf.nn.rnn_cell.LSTMCell(2, initializer=tf.constant_initializer(make_array(5, 8)))
    outputs, state = tf.nn.dynamic_rnn(cell, tf.constant(make_array(2, 4, 3)), [4, 2], dtype=tf.float32)
    loss = tf.nn.l2_loss(outputs - 0.5) + tf.reduce_sum(state.c)
    return loss, tf.train.AdamOptimizer(0.05).minimize(loss)


MODELS = {
    "optimizers": build_optimizers,
    "convnet": build_convnet,
    "control_flow": build_control_flow,
    "dynamic_rnn": build_dynamic_rnn,
}


def build_tracked_model(tf):
    """Return a loss, its training op, and an object-based checkpoint of a layer, an optimizer and a variable."""
    layer = tf.keras.layers.Dense(2, kernel_initializer=tf.constant_initializer(make_array(3, 2)))
    scale, optimizer = make_variable(tf, "scale", 2), tf.train.AdamOptimizer(0.1)
    loss = tf.nn.l2_loss(layer(tf.constant(make_array(4, 3))) * scale - 1)
    return loss, optimizer.minimize(loss), tf.train.Checkpoint(layer=layer, optimizer=optimizer, scale=scale)


def build_slices(tf):
    offset = tf.constant(100, tf.int64)
    dataset = tf.data.Dataset.from_tensor_slices(np.arange(20)).shuffle(8, seed=3).repeat(2)
    return dataset.map(lambda x: tf.cond(x < 5, lambda: x + offset, lambda: x * 2)).filter(lambda x: x > 10).batch(3)


def build_text_files(tf):
    dataset = tf.data.Dataset.from_tensor_slices(["0.csv", "1.csv"])
    dataset = dataset.interleave(lambda path: tf.data.TextLineDataset(path).skip(1), cycle_length=2)
    return dataset.map(lambda line: tf.stack(tf.decode_csv(line, [[0], [0]])), num_parallel_calls=2).prefetch(2)


def build_record_file(tf):
    def parse_record(record):
        parsed = tf.parse_single_example(record, {"ids": tf.VarLenFeature(tf.int64)})
        return tf.sparse.to_dense(parsed["ids"])

    return tf.data.TFRecordDataset("examples.tfrecord").map(parse_record).shuffle(4, seed=5).padded_batch(2, [None])


def build_windows(tf):
    dataset = tf.data.Dataset.range(12).apply(tf.data.experimental.scan(np.int64(0), lambda a, x: (a + x, a)))
    return dataset.window(3, 1, drop_remainder=True).flat_map(lambda window: window.batch(3))


PIPELINES = {
    "slices": build_slices,
    "text_files": build_text_files,
    "record_file": build_record_file,
    "windows": build_windows,
}


def build_unseeded_shuffle(tf):
    return tf.data.Dataset.range(12).shuffle(12)


def build_saveable_iterator(tf, dataset):
    """Return an iterator's initializer, its next element, and a Saver of its position."""
    iterator = tf.data.make_initializable_iterator(dataset)
    tf.add_to_collection(tf.GraphKeys.SAVEABLE_OBJECTS, tf.data.experimental.make_saveable_from_iterator(iterator))
    return iterator.initializer, iterator.get_next(), tf.train.Saver()


def build_cached_dataset(tf, count):
    """Return `count` elements with a scalar, a string, a vector of varying length and a SparseTensor, cached."""

    def make_element(index):
        return index, tf.as_string(index), tf.range(index), tf.SparseTensor([[index]], [index], [8])

    dataset = tf.data.Dataset.range(count).map(make_element).cache("elements")
    return dataset.map(lambda index, text, vector, sparse: (index, text, vector, tf.sparse.to_dense(sparse)))


def read_remaining(tf, session, element):
    """Return the values of `element` up to the end of its iterator."""
    values = []
    while True:
        try:
            values.append(session.run(element))
        except tf.errors.OutOfRangeError:
            return values


def run_steps(session, loss, train_op):
    """Return the loss before each of STEP_COUNT training steps."""
    return [float(session.run([loss, train_op])[0]) for _ in range(STEP_COUNT)]
