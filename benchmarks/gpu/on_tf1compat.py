"""The layers as a TF1 program writes them."""

import tf1compat as tf
from benchmarks.gpu.models import LEARNING_RATE, Model, Step, create_initial_value

type Array = tf.Tensor


class GraphLayers:
    relu = staticmethod(tf.nn.relu)

    def get_parameter(self, name: str, shape: tuple[int, ...]) -> Array:
        return tf.Variable(create_initial_value(name, shape), name=name)

    def _get_scale_and_offset(self, name: str, x: Array) -> list[Array]:
        return [self.get_parameter(f"{name}_{part}", (int(x.shape[-1]),)) for part in ("scale", "offset")]

    def dense(self, name: str, x: Array, units: int) -> Array:
        weights = self.get_parameter(name, (int(x.shape[-1]), units))
        return tf.nn.bias_add(tf.tensordot(x, weights, 1), self.get_parameter(f"{name}_bias", (units,)))

    def embed(self, name: str, ids: Array, vocabulary_size: int, width: int) -> Array:
        return tf.nn.embedding_lookup(self.get_parameter(name, (vocabulary_size, width)), ids)

    def layer_norm(self, name: str, x: Array) -> Array:
        scale, offset = self._get_scale_and_offset(name, x)
        return tf.nn.batch_normalization(x, *tf.nn.moments(x, [2], keep_dims=True), offset, scale, 1e-5)

    def attend(self, query: Array, key: Array, value: Array, ids: Array, head_count: int) -> Array:
        batch_size = int(ids.shape[0])
        query, key, value = (
            tf.transpose(tf.reshape(x, [batch_size, -1, head_count, 64]), [0, 2, 1, 3]) for x in (query, key, value)
        )
        penalty = -1e9 * tf.cast(tf.equal(ids, 0), tf.float32)[:, None, None]
        weights = tf.nn.softmax(tf.matmul(query, key, transpose_b=True) / 8 + penalty)
        return tf.reshape(tf.transpose(tf.matmul(weights, value), [0, 2, 1, 3]), [batch_size, -1, 64 * head_count])

    def lstm(self, name: str, x: Array, units: int) -> Array:
        initializer = tf.constant_initializer(create_initial_value(name, (int(x.shape[-1]) + units, 4 * units)))
        cell = tf.nn.rnn_cell.LSTMCell(units, initializer=initializer, forget_bias=0.0)
        return tf.nn.dynamic_rnn(cell, x, dtype=tf.float32, scope=name)[0]

    def convert_images(self, images: Array) -> Array:
        return images

    def convolve_and_normalize(self, name: str, x: Array, channels: int, size: int, stride: int) -> Array:
        x = tf.nn.conv2d(x, self.get_parameter(name, (size, size, int(x.shape[-1]), channels)), stride, "SAME")
        return tf.nn.fused_batch_norm(x, *self._get_scale_and_offset(name, x), epsilon=1e-4)[0]

    def max_pool(self, x: Array) -> Array:
        return tf.nn.max_pool(x, 3, 2, "SAME")

    def average_pixels(self, x: Array) -> Array:
        return tf.reduce_mean(x, [1, 2])

    def cross_entropy(self, logits: Array, labels: Array) -> Array:
        return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits))


def create_step(model: Model) -> Step:
    inputs = tf.placeholder(tf.int32 if model.vocabulary_size else tf.float32, model.input_shape)
    labels, layers = tf.placeholder(tf.int32, model.label_shape), GraphLayers()
    loss = layers.cross_entropy(model.compute_logits(layers, inputs), labels)
    update = tf.train.AdamOptimizer(LEARNING_RATE).minimize(loss)
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return lambda batch: float(session.run([loss, update], {inputs: batch[0], labels: batch[1]})[0])
