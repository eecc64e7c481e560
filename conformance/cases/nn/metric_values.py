# The value of a metric, read apart from its update, over two batches.
import numpy as np
import tensorflow as tf

labels, guesses = tf.placeholder(tf.int64, [None]), tf.placeholder(tf.int64, [None])
scores, weights = tf.placeholder(tf.float32, [None, 4]), tf.placeholder(tf.float32)
metrics = {
    "accuracy": tf.metrics.accuracy(labels, guesses, weights),
    "iou": tf.metrics.mean_iou(labels, guesses, 5),
    "per class": tf.metrics.mean_per_class_accuracy(labels, guesses, 5),
    "auc": tf.metrics.auc(labels > 1, scores[:, 0]),
    "recall at 2": tf.metrics.recall_at_k(labels, scores, 2),
    "covariance": tf.contrib.metrics.streaming_covariance(scores[:, 0], scores[:, 1]),
    "first labels": tf.contrib.metrics.streaming_concat(labels, max_size=9),
}
values, updates = tf.contrib.metrics.aggregate_metric_map(metrics)
with tf.Session() as session:
    session.run(tf.local_variables_initializer())
    for size in (7, 5):
        batch = np.random.randint(4, size=size), np.random.randint(4, size=size)
        batch += np.random.rand(size, 4), np.random.rand(size)
        session.run(updates, dict(zip([labels, guesses, scores, weights], batch)))
        for name, value in sorted(session.run(values).items()):
            print(name, np.asarray(value).tolist())
