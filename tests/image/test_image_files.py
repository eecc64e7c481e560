"""Image files decode to TF 1.15's pixels, and damaged ones are refused."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

import tf1compat as tf

with np.load(Path(__file__).parent / "data" / "decoded.npz") as archive:
    RECORDED = dict(archive)
FILES = {name: data.tobytes() for name, data in RECORDED.items() if " " not in name}


def decode(data, channels=0):
    with tf.Session() as session:
        return session.run(tf.image.decode_image(data, channels))


@pytest.mark.parametrize("case", [name for name in RECORDED if " " in name])
def test_pixels_are_tensorflows(case):
    name, channels = case.split()
    np.testing.assert_array_equal(decode(FILES[name], int(channels)), RECORDED[case], strict=True)


def test_stray_bytes_in_a_jpeg_header_are_skipped():
    data = FILES["colour.jpeg"].replace(b"\xff\xdb", b"\0\0\xff\xdb", 1)
    np.testing.assert_allclose(decode(data), RECORDED["colour.jpeg 0"].astype(int), atol=3)


def test_a_truncated_jpeg_has_its_complete_rows_and_then_black_ones():
    pixels = np.random.default_rng(0).integers(64, 256, (64, 64, 1), np.uint8)
    with tf.Session() as session:
        data = session.run(tf.image.encode_jpeg(pixels))
        whole, part = session.run([tf.image.decode_jpeg(d, acceptable_fraction=0.5) for d in (data, data[:-700])])
    row_count = part.any(axis=(1, 2)).sum()
    assert 32 <= row_count < 64
    np.testing.assert_array_equal(part[:row_count], whole[:row_count])


def with_false_size(name):
    data, side = bytearray(FILES[name]), 20000
    if name.endswith("png"):
        struct.pack_into(">II", data, 16, side, side)
        struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    elif name.endswith("jpeg"):
        struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, side, side)
    else:
        struct.pack_into(*(("<HH", data, 6) if name.endswith("gif") else ("<ii", data, 18)), side, side)
    return bytes(data)


@pytest.mark.parametrize("name", ["palette.png", "colour.jpeg", "still.gif", "colour.bmp"])
def test_false_size_is_refused(name):
    with pytest.raises(tf.errors.InvalidArgumentError, match="20000 x 20000"):
        decode(with_false_size(name))


@pytest.mark.parametrize("name", ["clear_palette.png", "colour.jpeg", "moving.gif", "colour.bmp"])
def test_damaged_file_gives_pixels_or_invalid_argument(name):
    contents, random, refused = tf.placeholder(tf.string, []), np.random.default_rng(0), 0
    image = tf.image.decode_image(contents)
    with tf.Session() as session:
        for attempt in range(300):
            data = RECORDED[name].copy()
            data[random.integers(len(data))] = random.integers(256)
            try:
                kept = data[: random.integers(len(data)) if attempt % 2 else None]
                assert session.run(image, {contents: kept.tobytes()}).dtype == np.uint8
            except tf.errors.InvalidArgumentError:
                refused += 1
    assert refused > 100


def test_each_image_of_a_mapped_block_gets_its_own_factor():
    images, factors = np.random.default_rng(0).random((40, 2, 2, 3), np.float32), np.linspace(0, 1, 40, dtype="f")

    def recolour(image, factor):
        return tf.image.adjust_hue(tf.image.adjust_saturation(tf.image.adjust_contrast(image, factor), factor), factor)

    data = tf.data.Dataset.from_tensor_slices((images, factors)).map(recolour).batch(40)
    with tf.Session() as session:
        mapped, alone = session.run([data.make_one_shot_iterator().get_next(), recolour(images[29], factors[29])])
    np.testing.assert_allclose(mapped[29], alone, atol=1e-6)
