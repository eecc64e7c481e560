"""WALSModel alternates between the factors of the rows and of the columns."""
import numpy as np
import tensorflow as tf
from tensorflow.contrib.factorization.python.ops import factorization_ops

random = np.random.RandomState(0)
entries = tf.SparseTensor([[0, 0], [0, 2], [1, 1], [2, 0], [2, 3]], [1.0, 2.0, 3.0, 4.0, 5.0], [3, 4])
for row_weights, col_weights in [([0.5, 1.0, 2.0], 3), (None, None)]:
    model = factorization_ops.WALSModel(3, 4, 2, 0.2, 0.1, col_init=lambda: [random.rand(4, 2).astype("float32")],
                                        row_weights=row_weights, col_weights=col_weights)
    with tf.Session() as session:
        for op in [model.initialize_op, model.worker_init, model.row_update_prep_gramian_op,
                   model.initialize_row_update_op, model.update_row_factors(entries)[1],
                   model.col_update_prep_gramian_op, model.initialize_col_update_op]:
            session.run(op)
        print(["%.4f" % value for value in session.run(model.update_col_factors(entries))[2:]])
        for result in (model.col_factors[0], model.project_col_factors(entries, projection_weights=2.0)):
            print(["%.4f" % value for value in session.run(result).ravel()])
