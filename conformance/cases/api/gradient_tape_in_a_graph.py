"""A tape sees only what is watched, and only the nodes built while it records."""
import tensorflow as tf

w = tf.Variable(3.0, use_resource=True, name="w")
x, unwatched = tf.constant(2.0), tf.constant(5.0)
early = x * x
with tf.GradientTape(persistent=True) as outer:
    outer.watch(x)
    with tf.GradientTape() as inner:
        inner.watch(x)
        y = w * x * x * x + early * unwatched
    slope = inner.gradient(y, x)
    with outer.stop_recording():
        hidden = x * 10.0
    z = y + hidden
print(outer.gradient(y, unwatched), [v.name for v in outer.watched_variables()])
try:
    inner.gradient(y, x)
except RuntimeError:
    print("spent")
with tf.Session() as sess:
    sess.run(w.initializer)
    print(sess.run([slope, outer.gradient(slope, x)]))
    print(sorted(sess.run(outer.gradient(z, {"w": w, "x": x})).items()))
    print(sess.run(outer.gradient(y, unwatched, unconnected_gradients=tf.UnconnectedGradients.ZERO)))
