"""Slim decodes Examples through its queues, trains on them, and evaluates the checkpoint."""
import numpy as np
import tensorflow as tf

slim, T = tf.contrib.slim, tf.train
handlers = slim.tfexample_decoder
with tf.python_io.TFRecordWriter("data.rec") as writer:
    for i in range(4):
        floats = T.Feature(float_list=T.FloatList(value=[i, i + 1]))
        writer.write(T.Example(features=T.Features(feature={
            "image/encoded": T.Feature(bytes_list=T.BytesList(value=[bytes([i, 1, 2])])),
            "y": T.Feature(int64_list=T.Int64List(value=[2 * i])), "side": floats})).SerializeToString())
decoder = handlers.TFExampleDecoder(
    {"image/encoded": tf.FixedLenFeature([], tf.string), "image/format": tf.FixedLenFeature([], tf.string, "raw"),
     "y": tf.FixedLenFeature([1], tf.int64), "side": tf.VarLenFeature(tf.float32)},
    {"image": handlers.Image(shape=[1, 1, 3]), "y": handlers.Tensor("y", shape=[]), "box": handlers.BoundingBox(["side"] * 4)})
dataset = slim.dataset.Dataset("*.rec", tf.TFRecordReader, decoder, 4, {})

def model():
    image, y, box = slim.dataset_data_provider.DatasetDataProvider(dataset, shuffle=False).get(["image", "y", "box"])
    image, y = slim.prefetch_queue.prefetch_queue(T.batch([image, y], 2)).dequeue()
    guess = slim.fully_connected(slim.flatten(tf.to_float(image)), 1, None, weights_initializer=tf.zeros_initializer())
    return guess[:, 0], tf.to_float(y), box

with tf.Graph().as_default():
    box = decoder.decode(next(tf.python_io.tf_record_iterator("data.rec")), ["box"])[0]
    guess, y, _ = model()
    with tf.Session() as sess, slim.queues.QueueRunners(sess):
        print(sess.run(box).tolist(), sess.run(y).tolist())

with tf.Graph().as_default():
    guess, y, _ = model()
    step = slim.learning.create_train_op(tf.losses.mean_squared_error(y, guess), T.GradientDescentOptimizer(0.05),
                                         clip_gradient_norm=5, gradient_multipliers={"fully_connected/biases": 2})
    print(float(slim.learning.train(step, "run", number_of_steps=5, summary_op=None)), T.latest_checkpoint("run"))

guess, y, _ = model()
error, update = tf.metrics.mean_absolute_error(y, guess)
slim.summaries.add_scalar_summary(error, "mae", "eval")
print(float(slim.evaluation.evaluate_once("", T.latest_checkpoint("run"), "eval", 2, eval_op=update, final_op=error)))
print([(e.step, v.simple_value) for e in T.summary_iterator(*tf.gfile.Glob("eval/*")) for v in e.summary.value if v.tag == "eval/mae"])
