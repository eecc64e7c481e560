"""`tf.compat.v1` is tf1compat itself."""

import sys

import tf1compat
from tf1compat.launcher.import_hook import serve_own_paths

serve_own_paths()
sys.modules[__name__] = tf1compat
