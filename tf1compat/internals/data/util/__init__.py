"""`tensorflow.python.data.util`."""
