"""Names for the rows of tagging.txt."""
# ruff: noqa: F821

crf = tf.contrib.crf


def labels(*rows):
    indices = [[i, j] for i, row in enumerate(rows) for j in range(len(row))]
    values = [label for row in rows for label in row]
    return tf.SparseTensor(np.reshape(indices, (-1, 2)), np.array(values, np.int32), [len(rows), 9])
