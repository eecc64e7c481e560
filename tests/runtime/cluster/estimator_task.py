"""One task of the cluster in TF_CONFIG. It fits y = 3x with an Estimator, synchronously, and prints the slope."""

import tensorflow as tf


def model(features, labels, mode, config):
    loss = tf.losses.mean_squared_error(labels, features * tf.get_variable("slope", initializer=0.0))
    optimizer = tf.train.SyncReplicasOptimizer(tf.train.GradientDescentOptimizer(0.1), config.num_worker_replicas)
    step = optimizer.minimize(loss, tf.train.get_global_step())
    hooks = [optimizer.make_session_run_hook(config.is_chief)]
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=step, training_hooks=hooks)


def examples():
    x = 1.0 if estimator.config.is_chief else 2.0
    return tf.data.Dataset.from_tensors(([x], [3 * x])).repeat()


estimator = tf.estimator.Estimator(model, "model")
tf.estimator.train_and_evaluate(estimator, tf.estimator.TrainSpec(examples, 4), tf.estimator.EvalSpec(examples))
if estimator.config.is_chief:
    print(estimator.get_variable_value("slope"))
