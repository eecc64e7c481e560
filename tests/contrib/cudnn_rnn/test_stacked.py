"""TF runs cuDNN's layers only on a GPU. Their references are the cells that TF says read their checkpoints."""

import numpy as np
import pytest

import tf1compat as tf

cudnn = tf.contrib.cudnn_rnn
X = np.random.RandomState(0).randn(3, 2, 4).astype(np.float32)
KINDS = [
    (cudnn.CudnnLSTM, cudnn.CudnnCompatibleLSTMCell),
    (cudnn.CudnnGRU, cudnn.CudnnCompatibleGRUCell),
    (cudnn.CudnnRNNTanh, tf.nn.rnn_cell.BasicRNNCell),
    (cudnn.CudnnRNNRelu, lambda units: tf.nn.rnn_cell.BasicRNNCell(units, tf.nn.relu)),
]


def reference(cell, direction):
    with tf.variable_scope("net"):
        options = {"dtype": tf.float32, "sequence_length": [3, 1], "time_major": True}
        if direction == "unidirectional":
            return tf.nn.dynamic_rnn(tf.nn.rnn_cell.MultiRNNCell([cell(2), cell(2)]), tf.constant(X), **options)
        cells = [cell(2), cell(2)], [cell(2), cell(2)]
        outputs, forward, backward = tf.contrib.rnn.stack_bidirectional_dynamic_rnn(*cells, tf.constant(X), **options)
        return outputs, [state for pair in zip(forward, backward) for state in pair]


@pytest.mark.parametrize("direction", ["unidirectional", "bidirectional"])
@pytest.mark.parametrize(("layer", "cell"), KINDS)
def test_the_compatible_cells_restore_a_layer_and_agree_with_it(layer, cell, direction, tmp_path):
    with tf.Graph().as_default(), tf.Session() as session:
        net = layer(2, 2, direction=direction, bias_initializer=tf.random_normal_initializer(), name="net")
        fetches = net(tf.constant(X), sequence_lengths=[3, 1])
        assert net.trainable_variables == tf.global_variables()
        session.run(tf.global_variables_initializer())
        outputs, states = session.run(fetches)
        path = tf.train.Saver().save(session, str(tmp_path / "model"), write_meta_graph=False)
    with tf.Graph().as_default(), tf.Session() as session:
        fetches = reference(cell, direction)
        tf.train.Saver().restore(session, path)
        expected, lasts = session.run(fetches)
    np.testing.assert_allclose(outputs, expected, atol=1e-6)
    if layer is cudnn.CudnnLSTM:
        np.testing.assert_allclose(states, [[s.h for s in lasts], [s.c for s in lasts]], atol=1e-6)
    else:
        np.testing.assert_allclose(states, [lasts], atol=1e-6)


def test_a_returned_state_continues_the_sequence_and_dropout_needs_training():
    with tf.Graph().as_default(), tf.Session() as session:
        net, x = cudnn.CudnnLSTM(2, 8, dropout=0.5), tf.constant(X.transpose(1, 0, 2))
        options = {"time_major": False, "training": False}
        whole, _ = net(x, **options)
        rest, _ = net(x[:, 1:], net(x[:, :1], **options)[1], **options)
        dropped, _ = net(x, time_major=False)
        assert all(g is not None for g in tf.gradients(whole, net.trainable_variables))
        session.run(tf.global_variables_initializer())
        whole, rest, dropped = session.run([whole, rest, dropped])
    np.testing.assert_allclose(rest, whole[:, 1:], atol=1e-6)
    assert not np.allclose(dropped, whole)


def test_both_biases_are_trained_and_a_checkpoint_of_their_sum_resumes_training(tmp_path):
    net = cudnn.CudnnRNNTanh(1, 2, kernel_initializer=tf.zeros_initializer(), name="net")
    outputs, _ = net(tf.constant(X[:1, :1]))
    step = tf.train.MomentumOptimizer(0.25, 0.5).minimize(tf.reduce_sum(outputs), var_list=net.weights[1:])
    saver, key = tf.train.Saver(), "net/rnn/multi_rnn_cell/cell_0/basic_rnn_cell/bias"
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step)
        path = saver.save(session, str(tmp_path / "model"), write_meta_graph=False)
        saved = session.run(tf.global_variables())
        session.run(step)
        saver.restore(session, path)
        np.testing.assert_equal(session.run(tf.global_variables()), saved)
        tf.train.init_from_checkpoint(path, {"net/": "net/"})
        session.run(tf.global_variables_initializer())
        np.testing.assert_equal(session.run(net.weights), saved[:3])
    assert [name for name, _ in tf.train.list_variables(path) if "bias" in name] == [key, f"{key}/Momentum"]
    # Each bias has the gradient 1, and so moves by the learning rate.
    assert tf.train.load_variable(path, key).tolist() == [-0.5, -0.5]
    assert tf.train.load_variable(path, f"{key}/Momentum").tolist() == [1, 1]


def test_skipping_the_input_projection_is_refused():
    with tf.Graph().as_default(), pytest.raises(NotImplementedError, match="skip_input"):
        cudnn.CudnnGRU(1, 4, "skip_input")(tf.constant(X))


@pytest.mark.parametrize("kind", ["LSTM", "GRU"])
def test_keras_cudnn_layers_equal_the_plain_ones_with_converted_weights(kind):
    with tf.Graph().as_default(), tf.Session() as session:
        x, layers = tf.constant(X), tf.keras.layers
        fast = getattr(layers, "CuDNN" + kind)(2, bias_initializer="normal", return_sequences=True)
        options = {"reset_after": True} if kind == "GRU" else {}
        plain = getattr(layers, kind)(2, recurrent_activation="sigmoid", return_sequences=True, **options)
        outputs = fast(x), plain(x)
        session.run(tf.global_variables_initializer())
        *kernels, bias = session.run(fast.weights)
        bias = bias.reshape(2, -1)
        for variable, value in zip(plain.weights, [*kernels, bias if kind == "GRU" else bias.sum(0)], strict=True):
            variable.load(value, session)
        for variable, kernel in zip(fast.weights, kernels):  # the conversion that the changelog gives
            gates = np.hsplit(kernel, 4 if kind == "LSTM" else 3)
            variable.load(np.hstack([gate.T.reshape(gate.shape) for gate in gates]), session)
        np.testing.assert_allclose(*session.run(outputs), atol=1e-6)
