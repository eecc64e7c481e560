"""contrib.learn fits its canned models and a model_fn of ours, from arrays and from an input_fn."""
import numpy as np
import tensorflow as tf

learn = tf.contrib.learn
x, y = np.array([[1, 0], [2, 1], [3, 0], [4, 2]], "f"), np.array([0, -1, -2, -3], "f")
constants = lambda: ({"x": tf.constant(x)}, tf.constant(y))
line = learn.LinearRegressor([tf.contrib.layers.real_valued_column("x", 2)]).fit(input_fn=constants, steps=5)
print(float(line.evaluate(input_fn=constants, steps=1)["loss"]), [float(v) for v in line.predict_scores(input_fn=constants)])

kinds = learn.LinearClassifier(learn.infer_real_valued_columns_from_input(x), n_classes=3).fit(x, np.array([0, 1, 0, 2]), steps=5)
result = kinds.evaluate(x, np.array([0, 1, 0, 2]))
print([float(result[key]) for key in ("accuracy", "loss", "global_step")], [int(c) for c in kinds.predict(x)])

def model(inputs, targets, mode):
    guess = tf.reduce_sum(inputs * tf.get_variable("w", initializer=[0.0, 0.0]), 1)
    if mode == learn.ModeKeys.INFER:
        return learn.ModelFnOps(mode, guess)
    loss = tf.losses.mean_squared_error(targets, guess)
    return guess, loss, tf.train.GradientDescentOptimizer(0.05).minimize(loss, tf.train.get_global_step())

own = learn.Estimator(model).fit(x, y, steps=3)
print(float(own.evaluate(x, y, metrics={"mae": learn.MetricSpec(tf.metrics.mean_absolute_error)})["mae"]))
print(learn.SKCompat(own).predict(x).tolist())
