# ruff: noqa: F821
import tempfile

import numpy as np

E, H = tf.estimator, tf.contrib.estimator
x = [tf.feature_column.numeric_column("x", 2)]


def judged(head, logits, labels, **options):
    """The loss, predictions and metrics of a batch of three. A graph of its own hides the metrics' variable names."""
    with tf.Graph().as_default(), tf.Session() as session:
        options = {key: [tf.constant(value)] for key, value in options.items()}
        features = {"w": tf.constant([[1.0], [2.0], [0.5]])}
        spec = head.create_estimator_spec(features, "eval", tf.constant(logits), tf.constant(labels), **options)
        session.run([tf.local_variables_initializer(), tf.tables_initializer()])
        updates = {key: update for key, (_, update) in spec.eval_metric_ops.items()}
        found = session.run({"loss": spec.loss, **spec.predictions, **updates})
    return [(key, tf.constant(found[key])) for key in sorted(found)]


def loss_after_training(make):
    def batch():
        return {"x": tf.constant([[1.0, 2.0], [0.0, -1.0]])}, tf.constant([[1.0], [3.0]])

    with tempfile.TemporaryDirectory() as folder:
        loss = make(H.regression_head(), folder).train(batch, steps=2).evaluate(batch, 1)["loss"]
    return round(float(loss), 3)


def silenced(net):
    """An activation that leaves only the last bias, which doesn't start at random."""
    return net * np.float32(0)
