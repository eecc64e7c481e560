"""Names for the rows of control.txt."""
# ruff: noqa: F821


def repeat(count, step, *firsts, **options):
    """A loop with a counter. Returns the other variables."""
    return tf.while_loop(lambda i, *_: i < count, lambda i, *xs: [i + 1, *step(i, *xs)], [0, *firsts], **options)[1:]


def after(effect, value):
    with tf.control_dependencies([effect]):
        return tf.identity(value)


def adapted_loss(w, task):
    """One step of gradient descent on a task, as in meta-learning."""
    (slope,) = tf.gradients(tf.reduce_sum(tf.tanh(w * task)), w)
    return tf.reduce_sum(tf.square((w - 0.1 * slope) * task))
