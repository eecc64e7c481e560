"""Embeddings with sparse updates, and products with a sparse matrix."""

import numpy as np
import tensorflow as tf

from benchmarks.declaring import steps
from benchmarks.parts import Feeds, cross_entropy, integers, normal, training, weights, zeros


def table(rows, width):
    """Tiled, so that the graph holds no huge constant."""
    return tf.Variable(tf.tile(0.1 * normal(1000, width), [rows // 1000, 1]))


@steps(small={"rows": 10000}, large={"rows": 1000000}, held_out={"rows": 200000})
def embedding(rows):
    """Matrix factorisation. Only the table's size varies, and the time shouldn't."""
    feeds = Feeds()
    users, items = (tf.nn.embedding_lookup(table(rows, 32), feeds.add(integers(rows, 256))) for _ in "ui")
    error = tf.reduce_sum(users * items, 1) - feeds.add(normal(256))
    return training(tf.reduce_mean(tf.square(error)), feeds, tf.train.GradientDescentOptimizer(0.1))


@steps(
    small={"words": 50000, "batch": 128, "width": 128},
    large={"words": 100000, "batch": 1024, "width": 200},
    held_out={"words": 30000, "batch": 400, "width": 100},
)
def word2vec(words, batch, width):
    feeds = Feeds()
    centres = tf.nn.embedding_lookup(table(words, width), feeds.add(integers(words, batch)))
    contexts = feeds.add(integers(words, batch, 1).astype(np.int64))
    noise = tf.nn.log_uniform_candidate_sampler(contexts, 1, 64, True, words, seed=1)
    losses = tf.nn.nce_loss(table(words, width), zeros(words), contexts, centres, 64, words, sampled_values=noise)
    return training(tf.reduce_mean(losses), feeds, tf.train.GradientDescentOptimizer(0.1))


def sparse_input(feeds, rows, columns, per_row):
    places = np.unique(np.random.randint(rows * columns, size=rows * per_row))
    values = np.full(len(places), 1 / per_row, np.float32)
    placeholder = tf.sparse_placeholder(tf.float32)
    feeds[placeholder] = (np.stack(np.divmod(places, columns), 1), values, (rows, columns))
    return placeholder


@steps(
    small={"nodes": 2708, "features": 1433, "width": 16},
    large={"nodes": 19717, "features": 500, "width": 32},
    held_out={"nodes": 7000, "features": 3000, "width": 24},
)
def graph_convolution(nodes, features, width):
    feeds = Feeds()
    adjacency, inputs = sparse_input(feeds, nodes, nodes, 5), sparse_input(feeds, nodes, features, 18)
    product = tf.sparse_tensor_dense_matmul
    hidden = tf.nn.relu(product(adjacency, product(inputs, weights(features, width))))
    logits = product(adjacency, tf.matmul(hidden, weights(width, 7)))
    return training(cross_entropy(logits, feeds.add(integers(7, nodes))), feeds, tf.train.AdamOptimizer(0.01))
