"""Private names of `tensorflow.python.keras`, which standalone Keras has too."""
