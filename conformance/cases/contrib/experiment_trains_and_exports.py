"""learn_runner runs an Experiment with monitors, and exports a model that a predictor loads."""
import numpy as np
import tensorflow as tf
from tensorflow.contrib.learn.python.learn import learn_runner
from tensorflow.contrib.learn.python.learn.utils import input_fn_utils, saved_model_export_utils

learn = tf.contrib.learn


def build_model(features, labels, mode):
    predictions = features["x"] * tf.get_variable("weight", initializer=0.0)
    if mode == learn.ModeKeys.INFER:
        return learn.ModelFnOps(mode, {"y": predictions})
    loss = tf.losses.mean_squared_error(labels, predictions)
    train_op = tf.train.GradientDescentOptimizer(0.05).minimize(loss, tf.train.get_global_step())
    return learn.ModelFnOps(mode, {"y": predictions}, loss, train_op)


def read_input():
    return {"x": tf.constant([1.0, 2.0])}, tf.constant([3.0, 6.0])


class StepRecorder(learn.monitors.EveryN):
    def every_n_step_end(self, step, outputs):
        print("step", step)


def build_experiment(output_dir):
    serving_input_fn = input_fn_utils.build_default_serving_input_fn({"x": tf.placeholder(tf.float32, [None])})
    return learn.Experiment(
        learn.Estimator(build_model, output_dir), read_input, read_input, train_steps=9, eval_steps=1,
        train_monitors=[StepRecorder(2), learn.monitors.StopAtStep(last_step=4)], min_eval_frequency=0,
        export_strategies=saved_model_export_utils.make_export_strategy(serving_input_fn))


metrics, exports = learn_runner.run(build_experiment, "model")
print(metrics["global_step"], "%.4f" % metrics["loss"])
print("%.4f" % tf.contrib.predictor.from_saved_model(exports[0])({"x": np.ones(1)})["y"][0])
