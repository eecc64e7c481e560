"""`tf.keras.preprocessing.image`."""

# ruff: noqa: F401

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.keras.preprocessing.image_files import array_to_img, img_to_array, load_img, save_img
    from tf1compat.keras.preprocessing.image_generator import ImageDataGenerator
    from tf1compat.keras.preprocessing.image_iterators import (
        DataFrameIterator,
        DirectoryIterator,
        Iterator,
        NumpyArrayIterator,
    )
    from tf1compat.keras.preprocessing.image_transforms import (
        apply_affine_transform,
        apply_brightness_shift,
        apply_channel_shift,
        flip_axis,
        random_brightness,
        random_channel_shift,
        random_rotation,
        random_shear,
        random_shift,
        random_zoom,
        transform_matrix_offset_center,
    )

__getattr__, __dir__ = lazy(__name__)
