"""`tf.python`: TensorFlow's private paths, served from the table in launcher/private_paths.py."""

from tf1compat.launcher.import_hook import replace_with_private_module

replace_with_private_module(__name__)
