"""`tf.saved_model.tag_constants`: the usual tags of a meta graph."""

EVAL = "eval"
GPU = "gpu"
SERVING = "serve"
TPU = "tpu"
TRAINING = "train"
