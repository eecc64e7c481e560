"""contrib.timeseries trains an ARRegressor, evaluates it on a CSV file and continues the series."""
import numpy as np
import tensorflow as tf

timeseries = tf.contrib.timeseries
times = np.arange(14)
values = 3 + np.sin(times) + 0.1 * times
np.savetxt("series.csv", np.stack([times, values], 1), "%d,%.6f")


class LoadWeights(tf.train.SessionRunHook):
    def after_create_session(self, session, coord):
        for variable in tf.trainable_variables():
            shape = variable.shape.as_list()
            variable.load(0.1 * np.sin(np.arange(np.prod(shape))).reshape(shape), session)


window = timeseries.NumpyReader({"times": times[:5], "values": values[:5]})
model = timeseries.ARRegressor(6, 3, 2, 1, num_time_buckets=2, hidden_layer_sizes=[3], model_dir="model")
model.train(timeseries.RandomWindowInputFn(window, 5, 2), [LoadWeights()], steps=2)
print([name for name in model.get_variable_names() if name.endswith("kernel")])
evaluation = model.evaluate(timeseries.WholeDatasetInputFn(timeseries.CSVReader("series.csv")), steps=1)
print(sorted(evaluation), "%.4f" % evaluation["loss"], evaluation["times"].tolist())
(forecast,) = model.predict(timeseries.predict_continuation_input_fn(evaluation, steps=5))
for result in (evaluation["mean"], forecast["mean"], forecast["covariance"]):
    print(result.shape, ["%.4f" % value for value in result.ravel()])
