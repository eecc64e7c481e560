"""The same TF1 programs, timed on tf1compat and on each TensorFlow. Run `python -m benchmarks --help`."""
