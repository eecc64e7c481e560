"""contrib.learn reads Examples through queues, and its wide and deep model counts each step twice."""
import tensorflow as tf

learn, layers = tf.contrib.learn, tf.contrib.layers
with tf.python_io.TFRecordWriter("data") as writer:
    for index in range(4):
        values = {"x": index, "y": 2 * index}
        feature = {key: tf.train.Feature(float_list=tf.train.FloatList(value=[values[key]])) for key in values}
        writer.write(tf.train.Example(features=tf.train.Features(feature=feature)).SerializeToString())


def read_input():
    specification = {key: tf.FixedLenFeature([1], tf.float32) for key in "xy"}
    features = learn.read_batch_record_features("data", 4, specification, randomize_input=False, queue_capacity=8)
    return features, features.pop("y")


print(learn.run_n({"y": read_input()[1]})[0]["y"].ravel().tolist())
columns = [layers.real_valued_column("x")]
model = learn.DNNLinearCombinedRegressor(
    "model", linear_feature_columns=columns, dnn_feature_columns=columns, dnn_hidden_units=[2],
    dnn_activation_fn=tf.zeros_like, dnn_optimizer=tf.train.GradientDescentOptimizer(0.05))
metrics = model.fit(input_fn=read_input, steps=6).evaluate(input_fn=read_input, steps=1)
print(metrics["global_step"], metrics["loss"] < 14)
