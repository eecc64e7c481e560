# ruff: noqa: F821
im = tf.image
METHODS = (im.resize_bilinear, im.resize_nearest_neighbor, im.resize_bicubic)
BOXES = [[0, 0, 1, 1], [0, 0.1, 1, 1.1], [1, 1, 0, 0.5], [0, 5, 1, 6], [0, 5.2, 1, 6], [2, 2, 3, 3]]
SCORES = [0.9, 0.75, 0.6, 0.95, 0.5, 0.3]


def unit(*shape, **options):
    return f32(*shape, lo=0, hi=1, **options)


def pixels(*shape, **options):
    return u8(*shape, hi=256, **options)


def loose(*shape):
    return f32(*shape, static=[None, None, shape[-1]])
