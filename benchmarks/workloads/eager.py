"""Training steps in eager mode, op by op and under tf.function."""

import numpy as np
import tensorflow as tf

from benchmarks.declaring import phases
from benchmarks.parts import integers, normal


def create_weight(*shape):
    return tf.Variable(normal(*shape) / np.float32(np.sqrt(np.prod(shape[:-1]))))


def time_training(compute_loss, variables, optimizer, step_count):
    """Yield the phases of training op by op, and then of the same step as a tf.function."""

    def train_step():
        with tf.GradientTape() as tape:
            loss = compute_loss()
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables))
        return loss

    # The first loss identifies the computation: later ones diverge between engines by rounding.
    first_loss = float(train_step())
    for mode, step in (("eager", train_step), ("function", tf.function(train_step))):
        for phase in ("warm-up", "steps"):
            for _ in range(step_count):
                step().numpy()
            yield f"{mode} {phase}", first_loss


@phases(small={"points": 20, "step_count": 500}, held_out={"points": 300, "step_count": 400})
def eager_linear_fit(points, step_count):
    tf.enable_eager_execution()
    data, slope, offset = tf.constant(normal(points)), tf.Variable(0.0), tf.Variable(0.0)

    def compute_loss():
        return tf.reduce_mean(tf.square(data * slope + offset - (3 * data + 1)))

    yield from time_training(compute_loss, [slope, offset], tf.train.GradientDescentOptimizer(0.01), step_count)


@phases(
    small={"batch": 128, "width": 256, "step_count": 300},
    large={"batch": 512, "width": 1024, "step_count": 100},
    held_out={"batch": 200, "width": 500, "step_count": 200},
)
def eager_mlp(batch, width, step_count):
    tf.enable_eager_execution()
    images, labels = tf.constant(normal(batch, 784)), tf.constant(integers(10, batch))
    kernels = [create_weight(784, width), create_weight(width, width), create_weight(width, 10)]
    biases = [tf.Variable(tf.zeros(kernel.shape[1:])) for kernel in kernels]

    def compute_loss():
        hidden = images
        for kernel, bias in zip(kernels[:-1], biases):
            hidden = tf.nn.relu(tf.nn.bias_add(tf.matmul(hidden, kernel), bias))
        logits = tf.matmul(hidden, kernels[-1]) + biases[-1]
        return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits))

    yield from time_training(compute_loss, kernels + biases, tf.train.AdamOptimizer(1e-4), step_count)


@phases(small={"batch": 32, "filters": 16, "step_count": 100}, held_out={"batch": 50, "filters": 24, "step_count": 80})
def eager_convnet(batch, filters, step_count):
    tf.enable_eager_execution()
    images, labels = tf.constant(normal(batch, 28, 28, 1)), tf.constant(integers(10, batch))
    kernels = [create_weight(5, 5, 1, filters), create_weight(5, 5, filters, 2 * filters)]
    output_kernel = create_weight(7 * 7 * 2 * filters, 10)

    def compute_loss():
        hidden = images
        for kernel in kernels:
            hidden = tf.nn.relu(tf.nn.conv2d(hidden, kernel, [1, 1, 1, 1], "SAME"))
            hidden = tf.nn.max_pool(hidden, [1, 2, 2, 1], [1, 2, 2, 1], "SAME")
        logits = tf.matmul(tf.reshape(hidden, [batch, -1]), output_kernel)
        return tf.losses.sparse_softmax_cross_entropy(labels, logits)

    optimizer = tf.train.MomentumOptimizer(1e-3, 0.9)
    yield from time_training(compute_loss, [*kernels, output_kernel], optimizer, step_count)


@phases(small={"length": 20, "width": 64, "step_count": 40}, held_out={"length": 35, "width": 100, "step_count": 30})
def eager_rnn(length, width, step_count):
    tf.enable_eager_execution()
    tokens = tf.constant(integers(1000, length + 1, 16))
    embedding, kernel, projection = (create_weight(*s) for s in [(1000, width), (2 * width, 2 * width), (width, 1000)])

    def compute_loss():
        state, states = tf.zeros([16, width]), []
        for index in range(length):
            inputs = tf.concat([tf.nn.embedding_lookup(embedding, tokens[index]), state], 1)
            gate, candidate = tf.split(tf.matmul(inputs, kernel), 2, 1)
            state = tf.sigmoid(gate) * state + (1 - tf.sigmoid(gate)) * tf.tanh(candidate)
            states.append(state)
        logits = tf.matmul(tf.concat(states, 0), projection)
        return tf.losses.sparse_softmax_cross_entropy(tf.reshape(tokens[1:], [-1]), logits)

    optimizer = tf.train.GradientDescentOptimizer(0.1)
    yield from time_training(compute_loss, [embedding, kernel, projection], optimizer, step_count)
