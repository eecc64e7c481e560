"""A transformer: training it, and sampling from it with a cache that grows."""

import numpy as np
import tensorflow as tf

from benchmarks.declaring import script, steps
from benchmarks.parts import Feeds, cross_entropy, integers, started_session, training, weights, zeros

VOCABULARY, HEADS = 1000, 4


class Transformer:
    def __init__(self, layers, width, length):
        self.width = width
        self.words, self.positions = weights(VOCABULARY, width), weights(length, width)
        shapes = [(width, 3 * width), (width, width), (width, 4 * width), (4 * width, width)]
        self.layers = [[(weights(*shape), zeros(shape[1])) for shape in shapes] for _ in range(layers)]
        self.norms = [(zeros(width), zeros(width)) for _ in range(2 * layers)]

    def normalise(self, x, index):
        mean, variance = tf.nn.moments(x, [-1], keep_dims=True)
        gain, bias = self.norms[index]
        return (x - mean) * tf.rsqrt(variance + 1e-5) * (1 + gain) + bias

    def __call__(self, tokens, pasts=None):
        """Return the logits, and each layer's keys and values up to these tokens."""
        batch, length = tf.shape(tokens)[0], tf.shape(tokens)[1]
        start = tf.shape(pasts[0])[3] if pasts else 0
        places = start + tf.range(length)
        hidden = 1e9 * tf.cast(places[:, None] < tf.range(start + length), tf.float32)
        x = tf.reshape(tf.gather(self.words, tokens) + tf.gather(self.positions, places), [-1, self.width])
        presents = []
        for index, (attend, merge, widen, narrow) in enumerate(self.layers):
            heads = tf.nn.xw_plus_b(self.normalise(x, 2 * index), *attend)
            heads = tf.reshape(heads, [batch, length, 3, HEADS, self.width // HEADS])
            heads = tf.transpose(heads, [2, 0, 3, 1, 4])
            present = tf.concat([pasts[index], heads[1:]], 3) if pasts else heads[1:]
            presents.append(present)
            scores = tf.matmul(heads[0], present[0], transpose_b=True) / np.sqrt(self.width / HEADS)
            mixed = tf.transpose(tf.matmul(tf.nn.softmax(scores - hidden), present[1]), [0, 2, 1, 3])
            x += tf.nn.xw_plus_b(tf.reshape(mixed, [-1, self.width]), *merge)
            wide = tf.nn.xw_plus_b(self.normalise(x, 2 * index + 1), *widen)
            x += tf.nn.xw_plus_b(0.5 * wide * (1 + tf.tanh(0.7978846 * (wide + 0.044715 * wide**3))), *narrow)
        return tf.matmul(x, self.words, transpose_b=True), presents


@steps(
    small={"batch": 8, "length": 32, "layers": 2, "width": 64},
    large={"batch": 8, "length": 64, "layers": 4, "width": 192},
    held_out={"batch": 12, "length": 40, "layers": 3, "width": 128},
)
def transformer(batch, length, layers, width):
    feeds = Feeds()
    logits, _ = Transformer(layers, width, length)(feeds.add(integers(VOCABULARY, batch, length)))
    return training(cross_entropy(logits, feeds.add(integers(VOCABULARY, batch * length))), feeds)


@script(small={"count": 200, "layers": 4, "width": 256}, held_out={"count": 150, "layers": 6, "width": 128})
def sample_tokens(count, layers, width):
    model = Transformer(layers, width, count)

    def extend(tokens, pasts, score):
        logits, presents = model(tokens[:, -1:], pasts)
        best = tf.argmax(logits, 1, output_type=tf.int32)
        score += tf.reduce_max(tf.nn.log_softmax(logits))
        return [tf.concat([tokens, best[:, None]], 1), presents, score]

    growing = tf.TensorShape([2, None, HEADS, None, width // HEADS])
    tokens, _, score = tf.while_loop(
        lambda *_: True,
        extend,
        [tf.constant([[1]]), [tf.zeros([2, 1, HEADS, 0, width // HEADS])] * layers, 0.0],
        [tf.TensorShape([1, None]), [growing] * layers, tf.TensorShape([])],
        back_prop=False,
        maximum_iterations=count,
    )
    return started_session().run([tokens, score])[1]
