"""`tf.signal`: Fourier transforms, windows and spectrograms."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.ops.math.fourier import (
        fft,
        fft2d,
        fft3d,
        fftshift,
        ifft,
        ifft2d,
        ifft3d,
        ifftshift,
        irfft,
        irfft2d,
        irfft3d,
        rfft,
        rfft2d,
        rfft3d,
    )
    from tf1compat.signal.cosine_transforms import dct, idct
    from tf1compat.signal.framing import frame, hamming_window, hann_window, overlap_and_add
    from tf1compat.signal.spectrograms import (
        inverse_stft,
        inverse_stft_window_fn,
        linear_to_mel_weight_matrix,
        mfccs_from_log_mel_spectrograms,
        stft,
    )

__getattr__, __dir__ = lazy(__name__)
