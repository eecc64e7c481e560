"""The run-time side of `tf.data`: each dataset is a generator of blocks of elements."""
