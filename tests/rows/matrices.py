"""Helpers for matrices.txt."""
# ruff: noqa: F821


def positive(x):
    return tf.matmul(x, x, adjoint_b=True) + tf.eye(int(x.shape[-1]), dtype=x.dtype)


def rebuilt(s, u, v):
    return tf.matmul(u * tf.cast(s[..., None, :], u.dtype) ** 2, v, adjoint_b=True)


def uses(operator, square=True):
    rows, columns = operator.shape.as_list()[-2:]
    batch = operator.batch_shape.as_list()
    x = tf.cast(tf.constant(np.random.rand(*batch, columns, 2)), operator.dtype)
    y = tf.cast(tf.constant(np.random.rand(*batch, rows)), operator.dtype)
    hints = [operator.is_non_singular, operator.is_self_adjoint, operator.is_positive_definite, operator.is_square]
    found = [str(operator.shape), hints, operator.to_dense(), operator.matmul(x), operator.matvec(y, adjoint=True)]
    if square:
        found += [operator.solve(x), operator.solvevec(y, adjoint=True), operator.determinant(), operator.trace()]
        found += [operator.log_abs_determinant(), operator.diag_part(), operator.batch_shape_tensor()]
    return found
