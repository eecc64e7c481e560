"""`tf1compat.install()`: what the command does before it runs a program."""

from tf1compat.launcher.import_hook import serve_tensorflow
from tf1compat.launcher.keras_hook import serve_keras
from tf1compat.launcher.shims.installation import install_shims
from tf1compat.launcher.translation.loader import install_translation


def install() -> None:
    """Serve `import tensorflow` with tf1compat, translate old code, and restore what libraries have removed since."""
    serve_tensorflow()
    serve_keras()
    install_shims()
    install_translation()
