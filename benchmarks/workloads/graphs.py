"""Building large graphs, and what each kind of change costs between one run and the next."""

import tensorflow as tf

from benchmarks.declaring import phases
from benchmarks.parts import cross_entropy, integers, network, normal, started_session


@phases(small={"nodes": 2000}, large={"nodes": 20000}, held_out={"nodes": 9000})
def long_graph(nodes):
    y = x = tf.placeholder(tf.float32, [None, 4])
    for _ in range(nodes // 5):
        y = tf.tanh(y * 0.9 + 0.1)
    yield "build", len(tf.get_default_graph().get_operations())
    yield "first run", tf.Session().run(y, {x: normal(2, 4)}).sum()


@phases(small={"width": 256}, held_out={"width": 384})
def jit_cache(width):
    """Each phase after the first is 20 runs."""
    x, labels = tf.placeholder(tf.float32, [None, 784]), tf.placeholder(tf.int32, [None])
    logits = network([784, width, width, 10], tf.nn.relu)[0](x)
    loss = cross_entropy(logits, labels)
    train = tf.train.GradientDescentOptimizer(1e-3).minimize(loss)
    session, images, classes = started_session(), normal(128, 784), integers(10, 128)
    yield "build", 0

    def runs(fetches, batch=128):
        return [session.run(fetches, {x: images[:batch], labels: classes[:batch]}) for _ in range(20)][-1][0]

    yield "miss", runs([loss, train])
    yield "hit", runs([loss, train])
    yield "new shape", runs([loss, train], 96)
    yield "new fetch set", runs([loss, logits])
    tf.argmax(logits, 1)
    yield "graph grown", runs([loss, train])
