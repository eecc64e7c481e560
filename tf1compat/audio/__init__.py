"""`tf.audio`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.audio.sounds import decode_wav, encode_wav

__getattr__, __dir__ = lazy(__name__)
