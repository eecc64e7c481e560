"""Sparse tensors for the rows of sparse.txt. The row evaluator supplies `tf`, `fed` and `f32`."""
# ruff: noqa: F821

ORDERED = [[0, 1], [0, 2], [2, 0]]
SHUFFLED = [[2, 0], [0, 2], [0, 1], [2, 2]]


def sp(indices=ORDERED, shape=(3, 3), values=None, known=True):
    values = f32(len(indices), static=[None]) if values is None else fed(values)
    positions = fed(np.reshape(indices, (-1, len(shape))), tf.int64, [None, len(shape)])
    return tf.SparseTensor(positions, values, shape if known else fed(shape, tf.int64))
