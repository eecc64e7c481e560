"""`tf.image`."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.image.boxes import (
        combined_non_max_suppression,
        draw_bounding_boxes,
        non_max_suppression,
        non_max_suppression_overlaps,
        non_max_suppression_padded,
        non_max_suppression_with_scores,
        sample_distorted_bounding_box,
    )
    from tf1compat.image.colours import (
        adjust_brightness,
        adjust_contrast,
        adjust_gamma,
        adjust_hue,
        adjust_jpeg_quality,
        adjust_saturation,
        convert_image_dtype,
        grayscale_to_rgb,
        hsv_to_rgb,
        per_image_standardization,
        random_brightness,
        random_contrast,
        random_hue,
        random_jpeg_quality,
        random_saturation,
        rgb_to_grayscale,
        rgb_to_hsv,
        rgb_to_yiq,
        rgb_to_yuv,
        yiq_to_rgb,
        yuv_to_rgb,
    )
    from tf1compat.image.files import (
        decode_and_crop_jpeg,
        decode_bmp,
        decode_gif,
        decode_image,
        decode_jpeg,
        decode_png,
        encode_jpeg,
        encode_png,
        extract_jpeg_shape,
        is_jpeg,
    )
    from tf1compat.image.geometry import (
        central_crop,
        crop_to_bounding_box,
        extract_glimpse,
        extract_patches,
        flip_left_right,
        flip_up_down,
        pad_to_bounding_box,
        random_flip_left_right,
        random_flip_up_down,
        resize_with_crop_or_pad,
        rot90,
        transpose,
    )
    from tf1compat.image.geometry import resize_with_crop_or_pad as resize_image_with_crop_or_pad
    from tf1compat.image.geometry import transpose as transpose_image
    from tf1compat.image.measures import image_gradients, psnr, sobel_edges, ssim, ssim_multiscale, total_variation
    from tf1compat.image.resizing import (
        ResizeMethod,
        crop_and_resize,
        resize,
        resize_area,
        resize_bicubic,
        resize_bilinear,
        resize_image_with_pad,
        resize_nearest_neighbor,
    )
    from tf1compat.image.resizing import resize as resize_images
    from tf1compat.ops import extract_image_patches, random_crop

__getattr__, __dir__ = lazy(__name__)
