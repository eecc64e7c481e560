"""TF1 programs with the output that TensorFlow 1.15 gives, and the tools that run and record them."""
