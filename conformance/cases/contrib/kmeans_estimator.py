"""KMeansClustering trains, scores and assigns points."""
import numpy as np
import tensorflow as tf

points = np.float32([[0, 0], [0, 1], [1, 0], [5, 5], [5, 6], [7, 5]])


def read_points():
    return tf.train.limit_epochs(tf.constant(points), num_epochs=1)


model = tf.contrib.factorization.KMeansClustering(2, "model", points[:2], use_mini_batch=False)
for _ in range(2):
    model.train(read_points)
    print(["%.4f" % value for value in model.cluster_centers().ravel()])
print("%.3f" % model.score(read_points), [int(index) for index in model.predict_cluster_index(read_points)])

model = tf.contrib.learn.KMeansClustering(2, "learn_model", points[:2], use_mini_batch=False)
model.fit(input_fn=lambda: (tf.constant(points), None), steps=2)
print(["%.4f" % value for value in model.clusters().ravel()])
print([int(index) for index in model.predict_cluster_idx(lambda: (read_points(), None))])
