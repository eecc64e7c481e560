"""Run by TF 1.15, with Pillow: writes small files of many kinds, and what TF decodes from each, to decoded.npz."""

import io
import os
import zlib

import numpy as np
import tensorflow as tf
from PIL import Image, PngImagePlugin


def make_png_info(chunk_type, content):
    info = PngImagePlugin.PngInfo()
    info.add(chunk_type, content)
    return info


random = np.random.RandomState(0)
colour, other = (Image.fromarray(random.randint(0, 256, (3, 5, 4), np.uint8)) for _ in range(2))
rgb = colour.convert("RGB")
palette = rgb.quantize(4)
KINDS = {
    "bits.png": (rgb.convert("1"), {}),
    "palette.png": (palette, {}),
    "clear_palette.png": (palette, {"transparency": 1}),
    "clear_colour.png": (rgb, {"transparency": rgb.getpixel((0, 0))}),
    "gamma.png": (rgb, {"pnginfo": make_png_info(b"gAMA", (55555).to_bytes(4, "big"))}),
    "srgb_palette.png": (palette, {"pnginfo": make_png_info(b"sRGB", b"\0"), "transparency": b"\0\x80"}),
    "large_text.png": (rgb, {"pnginfo": make_png_info(b"zTXt", b"key\0\0" + zlib.compress(bytes(2 << 20)))}),
    "colour.jpeg": (rgb, {}),
    "grey.jpeg": (rgb.convert("L"), {}),
    "print.jpeg": (rgb.convert("CMYK"), {}),
    "still.gif": (palette, {}),
    "moving.gif": (palette, {"save_all": True, "append_images": [other.convert("RGB").quantize(4)]}),
    "colour.bmp": (rgb, {}),
    "grey.bmp": (rgb.convert("L"), {}),
}

found = {}
with tf.Session() as session:
    for name, (image, options) in KINDS.items():
        file = io.BytesIO()
        image.save(file, name.split(".")[1], **options)
        found[name] = np.frombuffer(file.getvalue(), np.uint8)
        for channels in {"png": (0, 1, 3, 4), "jpeg": (0, 3)}.get(name.split(".")[1], (0,)):
            found[f"{name} {channels}"] = session.run(tf.image.decode_image(file.getvalue(), channels))
np.savez_compressed(os.path.join(os.path.dirname(__file__), "decoded.npz"), **found)
