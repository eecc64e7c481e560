"""What the libraries around TensorFlow have removed since 1.15, and how the launcher restores it."""
