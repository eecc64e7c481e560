"""A SavedModel carries its vocabulary file and table initialiser, and several tagged graphs share its variables."""
import os
import tensorflow as tf

def outcome(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__
    return "ok"

sm = tf.saved_model
with open("words.txt", "w") as f:
    f.write("red\ngreen\n")
builder = sm.builder.SavedModelBuilder("export")
with tf.Graph().as_default(), tf.Session() as sess:
    words = tf.placeholder(tf.string, [None], name="words")
    ids = tf.contrib.lookup.index_table_from_file("words.txt", num_oov_buckets=1).lookup(words)
    scores = tf.gather(tf.Variable([0.25, 0.5, 0.75], name="scores"), ids)
    sparse = tf.sparse_placeholder(tf.float32, name="sparse")
    signatures = {
        "classify": sm.classification_signature_def(words, None, scores), "regress": sm.regression_signature_def(words, scores),
        "sum": sm.build_signature_def({"x": sm.build_tensor_info(sparse)}, {"y": sm.build_tensor_info(tf.reduce_sum(sparse.values))}, "mine"),
    }
    print([sm.is_valid_signature(signatures[key]) for key in sorted(signatures)])
    print(outcome(lambda: sm.regression_signature_def(scores, scores)), outcome(lambda: sm.predict_signature_def({}, {"y": scores})), outcome(lambda: builder.add_meta_graph(["x"])))
    sess.run(tf.global_variables_initializer())
    builder.add_meta_graph_and_variables(sess, ["serve"], signatures, tf.get_collection(tf.GraphKeys.ASSET_FILEPATHS), main_op=tf.tables_initializer())
    print(outcome(lambda: builder.add_meta_graph_and_variables(sess, ["x"])))
with tf.Graph().as_default():
    tf.reduce_sum(tf.Variable(tf.zeros(3), name="scores"), name="total")
    builder.add_meta_graph(["eval", "gpu"], strip_default_attrs=True)
print(sm.contains_saved_model("export"), builder.save(as_text=True), sm.contains_saved_model("export"), os.listdir("export/assets"))
os.remove("words.txt")
os.rename("export", "moved")
with tf.Graph().as_default(), tf.Session() as sess:
    found = sm.loader.load(sess, ["serve"], "moved").signature_def
    print(sess.run(found["classify"].outputs["scores"].name, {"words:0": ["green", "blue", "red"]}).tolist())
    x, y = sm.get_tensor_from_tensor_info(found["sum"].inputs["x"]), sm.get_tensor_from_tensor_info(found["sum"].outputs["y"])
    print(sess.run(y, {x: ([[0], [2]], [1, 2], [4])}).tolist())
with tf.Graph().as_default(), tf.Session() as sess:
    sm.load(sess, ["gpu", "eval"], "moved", import_scope="copy")
    print(sess.run("copy/total:0").tolist(), outcome(lambda: sm.load(sess, ["serve"], "absent")))
predict = tf.contrib.predictor.from_saved_model("moved", "regress")
print({key: value.tolist() for key, value in predict({"inputs": ["red"]}).items()}, outcome(lambda: predict({"other": 1})))
print(tf.contrib.util.make_ndarray(tf.contrib.util.make_tensor_proto([1])).tolist())
