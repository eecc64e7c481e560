"""The canned Estimators have TF's variables, and train, evaluate and predict TF's numbers."""
import numpy as np
import tensorflow as tf

fc, est = tf.feature_column, tf.estimator
x = {"n": np.arange(12, dtype="f").reshape(6, 2) / 10, "c": np.array(list("abcabz")), "w": np.arange(1, 7, dtype="f")}
numbers, letters = fc.numeric_column("n", 2), fc.categorical_column_with_vocabulary_list("c", list("abc"))
two, three, real = np.array([0, 1, 1, 0, 1, 0]), np.array(list("xyzzyx")), np.linspace(-1, 2, 6)

def report(model, labels):
    batches = lambda epochs: est.inputs.numpy_input_fn(x, labels, 4, epochs, shuffle=False)
    model.train(batches(None), steps=3)
    print(model.get_variable_names())
    print([(key, round(float(value), 4)) for key, value in sorted(model.evaluate(batches(1)).items())])
    print([(key, value.tolist()) for key, value in sorted(list(model.predict(batches(1)))[-1].items())])

report(est.LinearClassifier([numbers, letters], "linear", weight_column="w"), two)
report(est.LinearClassifier([letters], "words", 3, label_vocabulary=list("xyz")), three)
report(est.BaselineRegressor("baseline"), real)

# Deep models start from a checkpoint, so that they begin with the same weights anywhere.
for name, shape in {"hiddenlayer_0/kernel": (5, 3), "logits/kernel": (3, 1)}.items():
    tf.Variable(np.random.randn(*shape).astype("f"), name="dnn/" + name)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    start = est.WarmStartSettings(tf.train.Saver().save(sess, "start/weights"), "dnn/.*kernel")
dense = [numbers, fc.indicator_column(letters)]
report(est.DNNRegressor([3], dense, "deep", warm_start_from=start, batch_norm=True), real)
report(est.DNNLinearCombinedClassifier("both", [letters], "Ftrl", dense, dnn_hidden_units=[3], warm_start_from=start), two)
