"""Names that TensorFlow has only in its private modules.

`internals/a/b.py` is the first source of the names of `tensorflow.python.a.b`. The public names that the same module
holds come from the tables in `launcher/`.
"""
