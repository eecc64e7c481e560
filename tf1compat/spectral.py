"""`tf.spectral`: the older home of the Fourier and cosine transforms."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.math.fourier import (
        fft,
        fft2d,
        fft3d,
        ifft,
        ifft2d,
        ifft3d,
        irfft,
        irfft2d,
        irfft3d,
        rfft,
        rfft2d,
        rfft3d,
    )
    from tf1compat.signal.cosine_transforms import dct, idct

__getattr__, __dir__ = lazy(__name__)
