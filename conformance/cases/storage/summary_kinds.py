"""Histograms have TF's buckets, images its scaling and audio its samples; bad values are refused."""
import numpy as np
import tensorflow as tf

def outcome(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return "ok"

sess = tf.Session()

def values(summary):
    return tf.Summary.FromString(sess.run(summary)).value

for data in ([1.0, -2.0, 0.0, 0.0, 1e-13, 300.0, 301.0], np.zeros(0), np.arange(3)):
    h = values(tf.summary.histogram("h", data))[0].histo
    print(h.num, h.min, h.max, h.sum, h.sum_squares, list(h.bucket), list(h.bucket_limit))
pictures = [np.arange(8.0).reshape(2, 2, 2, 1), np.array([-3, 0, 1, np.nan, 2, 2]).reshape(1, 1, 2, 3), np.full((4, 1, 1, 4), 7, np.uint8), np.zeros((1, 1, 1, 1))]
for limit, batch in zip((3, 1, 2, 3), pictures):
    for v in values(tf.summary.image("i", batch.astype(np.float32) if batch.dtype != np.uint8 else batch, limit, family="f")):
        print(v.tag, v.image.height, v.image.width, v.image.colorspace, sess.run(tf.image.decode_png(v.image.encoded_image_string)).ravel().tolist())
for v in values(tf.summary.audio("a", [[[0, 0.5], [-2, 1]], [[0.1, 0.2], [0.3, -0.00002]]], 8000)):
    print(v.tag, v.audio.num_channels, v.audio.length_frames, v.audio.content_type, list(v.audio.encoded_audio_string))
print(values(tf.summary.text("t", tf.constant(["*a*", "b"])))[0], values(tf.summary.tensor_summary("n", tf.constant([1, 2]), "about", display_name="N"))[0])
one = tf.summary.scalar("one", 1, collections=["mine"])
print(tf.summary.merge_all("mine").name, tf.summary.merge_all(scope="absent"), tf.summary.merge([one], name="m").name, tf.summary.scalar("/a:0", 1.0).name)
x = tf.placeholder(tf.float32)
for summary, value in ((tf.summary.merge([one, one]), 0), (tf.summary.histogram("h", x), np.nan), (tf.summary.scalar("s", x), [1, 2]), (tf.summary.image("i", x), np.ones((1, 2, 2, 2)))):
    print(outcome(lambda: sess.run(summary, {x: value})), end=" ")
print(outcome(lambda: tf.summary.text("t", x)))
