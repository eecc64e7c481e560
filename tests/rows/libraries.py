"""Names for the rows of libraries.txt. `tf` and the input makers are provided."""

# ruff: noqa: F821

import importlib

D = tf.contrib.distributions
B = D.bijectors


def private(path):
    """Import a private module of whichever TensorFlow `tf` is."""
    return importlib.import_module(f"{tf.python.__name__}.{path}")


def positive(*shape):
    return f32(*shape, lo=0.5, hi=3)


def lower_triangular(size):
    return tf.matrix_band_part(positive(2, size, size), -1, 0)


def apply_bijector(bijector, x):
    """Return the output, the recovered input, the inverse's log determinant and the output's static shape."""
    # TF's graph optimizer flips the sign of some forward log determinants, so they are not recorded.
    y = tf.identity(bijector.forward(x))
    return [
        y,
        bijector.inverse(y),
        bijector.inverse_log_det_jacobian(y, bijector.inverse_min_event_ndims),
        bijector.forward_event_shape(x.shape[1:]),
    ]


def describe(distribution, x, methods):
    """Return the shapes, and the named functions of `x` or statistics."""
    functions = [(getattr(distribution, name), name.endswith(("prob", "cdf"))) for name in methods.split()]
    return [distribution.batch_shape, distribution.event_shape, [f(x) if takes_x else f() for f, takes_x in functions]]


def fill_pattern(shape, dtype=None, partition_info=None):
    return tf.constant(np.sin(np.arange(1.0, np.prod(shape) + 1)).reshape(shape), tf.float32)


def train_kmeans(points, **options):
    """Return the scores and assignments after initialization and three training steps."""
    model = tf.contrib.factorization.KMeans(tf.constant(points, tf.float32), 3, **options)
    _, assignments, scores, _, initializer, update = model.training_graph()
    with tf.Session() as session:
        for op in [tf.global_variables_initializer(), initializer, update, update, update]:
            session.run(op)
        return [tf.constant(value[0]) for value in session.run([scores, assignments])]


def minimize_with_overflow(optimizer):
    """Return a variable's value after a step whose float16 gradient overflows at a large loss scale."""
    weight = tf.Variable(2.0, use_resource=True)
    return optimizer.minimize(tf.cast(tf.square(tf.cast(weight, tf.float16)), tf.float32))
