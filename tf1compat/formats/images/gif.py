"""GIF files, through Pillow."""

import io
import struct

import numpy as np

from tf1compat.formats.images.limits import check_image_size

SIGNATURE = b"GIF8"


def decode_gif(data: bytes) -> np.ndarray:
    """Return all frames of a GIF, in RGB."""
    from PIL import GifImagePlugin, Image, ImageSequence

    try:
        check_image_size(data, *struct.unpack_from("<2H", data, 6))
        image = GifImagePlugin.GifImageFile(io.BytesIO(data))
        frames: list[np.ndarray] = []
        check_image_size(data, image.n_frames, image.height, image.width)
        for frame in ImageSequence.Iterator(image):
            check_image_size(data, len(frames) + 1, frame.height, frame.width)
            frames.append(np.asarray(frame.convert("RGBA"))[..., :3])
        return np.stack(frames)
    except (OSError, SyntaxError, EOFError, struct.error, Image.DecompressionBombError) as error:
        raise ValueError(f"Invalid GIF data: {error}") from None
