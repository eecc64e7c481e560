"""`tf.version`: the TensorFlow release that tf1compat stands in for."""

VERSION = "1.15.5"
GIT_VERSION = f"v{VERSION}-tf1compat"
COMPILER_VERSION = "none"
GRAPH_DEF_VERSION = 134
GRAPH_DEF_VERSION_MIN_CONSUMER = GRAPH_DEF_VERSION_MIN_PRODUCER = 0
