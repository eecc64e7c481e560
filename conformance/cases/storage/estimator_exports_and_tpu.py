"""train_and_evaluate exports a seeded model that a predictor serves; a TPUEstimator runs without a TPU."""
import os
import numpy as np
import tensorflow as tf

est, tpu = tf.estimator, tf.contrib.tpu
x, y = np.array([[1], [2], [3], [4]], "f"), np.array([[3], [5], [7], [9]], "f")

def model(features, labels, mode):
    guess = tf.layers.dense(features["x"], 1)
    if mode == est.ModeKeys.PREDICT:
        return guess, None, None
    loss = tf.losses.mean_squared_error(labels, guess)
    return guess, loss, tf.train.GradientDescentOptimizer(0.02).minimize(loss, tf.train.get_global_step())

estimator = est.Estimator(lambda features, labels, mode: est.EstimatorSpec(mode, *model(features, labels, mode)),
                          config=est.RunConfig("plain", 1, save_checkpoints_steps=2, keep_checkpoint_max=2))
batches = lambda epochs: est.inputs.numpy_input_fn({"x": x}, y, 2, epochs, shuffle=False)
receiver = est.export.build_raw_serving_input_receiver_fn({"x": tf.placeholder(tf.float32, [1, 1])})
result, (final,) = est.train_and_evaluate(estimator, est.TrainSpec(batches(None), 5),
                                          est.EvalSpec(batches(1), exporters=est.FinalExporter("last", receiver), throttle_secs=0))
print(sorted((key, float(value)) for key, value in result.items()), sorted(os.listdir(final)))
print(sorted(name for name in os.listdir("plain") if "tfevents" not in name))
print(sorted({event.step for event in tf.train.summary_iterator(*tf.gfile.Glob("plain/eval/*")) if event.summary.value}))
print(tf.contrib.predictor.from_estimator(estimator, receiver)({"x": [[10]]})["output"].tolist())
print({key: value.tolist() for key, value in tf.contrib.predictor.from_saved_model(final)({"x": [[10]]}).items()})

def tpu_model(features, labels, mode, params):
    print(mode, sorted(params.items()))
    guess, loss, train = model(features, labels, mode)
    errors = lambda a, b: {"mae": tf.metrics.mean_absolute_error(a, b)}
    return tpu.TPUEstimatorSpec(mode, guess, loss, train, (errors, [labels, guess]))

data = lambda params: tf.data.Dataset.from_tensor_slices(({"x": x}, y)).batch(params["batch_size"])
second = tpu.TPUEstimator(tpu_model, config=tpu.RunConfig(model_dir="tpu"), use_tpu=False,
                          train_batch_size=1, eval_batch_size=2, warm_start_from="plain")
print(sorted((key, float(value)) for key, value in second.train(data).evaluate(data, steps=1).items()))
