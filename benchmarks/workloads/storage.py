"""Checkpoints, graph files and summaries."""

import tensorflow as tf

from benchmarks.declaring import phases, steps
from benchmarks.parts import Feeds, cross_entropy, integers, network, normal, started_session


@phases(
    small={"count": 10, "megabytes": 5}, large={"count": 10, "megabytes": 50}, held_out={"count": 90, "megabytes": 3}
)
def checkpoint(count, megabytes):
    """Peak memory less `count * megabytes` is what saving and restoring add, with the engine's own."""
    variables = [tf.Variable(tf.fill([megabytes, 250000], float(number))) for number in range(count)]
    corner = tf.add_n([variable[-1, -1] for variable in variables])
    saver, session = tf.train.Saver(), tf.Session()
    for variable in variables:
        session.run(variable.initializer)
    yield "build", 0
    saver.save(session, "./model")
    yield "save", 0
    saver.save(session, "./model")
    yield "overwrite", 0
    saver.restore(session, "./model")
    yield "restore", 0
    session.close()
    session = tf.Session()
    saver.restore(session, "./model")
    yield "restore in a new session", 0
    yield "check", session.run(corner)


@phases(small={"layers": 20}, large={"layers": 200}, held_out={"layers": 70})
def meta_graph(layers):
    logits = network([16] * layers, tf.tanh)[0](tf.placeholder(tf.float32, [None, 16]))
    tf.train.AdamOptimizer().minimize(tf.reduce_mean(logits))
    saver, session = tf.train.Saver(), started_session()
    yield "build", 0
    for step in range(5):
        saver.save(session, "./model", step)
    yield "five saves", 0
    with tf.Graph().as_default(), tf.Session() as session:
        tf.train.import_meta_graph("./model-4.meta").restore(session, "./model-4")
        yield "import and restore", len(tf.global_variables())


@steps(small={"width": 64}, large={"width": 512}, held_out={"width": 200})
def summaries(width):
    """A training step that also writes its loss and a histogram of each variable."""
    feeds = Feeds()
    logits = network([784, width, 10], tf.nn.relu)[0](feeds.add(normal(100, 784)))
    loss = cross_entropy(logits, feeds.add(integers(10, 100)))
    train = tf.train.GradientDescentOptimizer(0.01).minimize(loss)
    tf.summary.scalar("loss", loss)
    for variable in tf.trainable_variables():
        tf.summary.histogram(variable.op.name, variable)
    merged, writer = tf.summary.merge_all(), tf.summary.FileWriter("logs")

    def step(session):
        value, summary, _ = session.run([loss, merged, train], feeds)
        writer.add_summary(summary)
        return value

    return step
