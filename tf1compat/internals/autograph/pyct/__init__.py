"""`tensorflow.python.autograph.pyct`."""
