"""MobileNetV2 (Sandler et al., 2018)."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.keras.applications import imagenet_utils
from tf1compat.keras.applications.builder import Builder
from tf1compat.keras.applications.imagenet_utils import correct_pad

decode_predictions, preprocess_input = imagenet_utils.decode_predictions, imagenet_utils.scale_to_unit_range
_STAGES = (
    (16, 1, 1),
    (24, 2, 2),
    (32, 3, 2),
    (64, 4, 2),
    (96, 3, 1),
    (160, 3, 2),
    (320, 1, 1),
)  # filters, blocks, stride
_WEIGHTS = "https://github.com/JonathanCMitchell/mobilenet_v2_keras/releases/download/v1.1"


def _round_filters(count: float) -> int:
    """Return the nearest multiple of 8 that is at least nine tenths of `count`."""
    rounded = max(8, int(count + 4) // 8 * 8)
    return rounded + 8 * (rounded < 0.9 * count)


def _normalize(builder: Builder, x: Tensor, name: str, activation_name: str | None = None) -> Tensor:
    x = builder.normalize(x, name, momentum=0.999)
    return builder.layers.ReLU(6.0, name=activation_name)(x) if activation_name else x


def _apply_block(builder: Builder, inputs: Tensor, filters: int, stride: int, index: int) -> Tensor:
    layers, x, channels = builder.layers, inputs, builder.count_channels(inputs)
    prefix = f"block_{index}_" if index else "expanded_conv_"
    if index:
        x = layers.Conv2D(6 * channels, 1, padding="same", use_bias=False, name=f"{prefix}expand")(x)
        x = _normalize(builder, x, f"{prefix}expand_BN", f"{prefix}expand_relu")
    if stride == 2:
        x = layers.ZeroPadding2D(correct_pad(None, x, 3), name=f"{prefix}pad")(x)
    padding = "same" if stride == 1 else "valid"
    x = layers.DepthwiseConv2D(3, strides=stride, padding=padding, use_bias=False, name=f"{prefix}depthwise")(x)
    x = _normalize(builder, x, f"{prefix}depthwise_BN", f"{prefix}depthwise_relu")
    x = layers.Conv2D(filters, 1, padding="same", use_bias=False, name=f"{prefix}project")(x)
    x = _normalize(builder, x, f"{prefix}project_BN")
    return layers.Add(name=f"{prefix}add")([inputs, x]) if channels == filters and stride == 1 else x


def MobileNetV2(
    input_shape: Any = None,
    alpha: float = 1.0,
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    **kwargs: Any,
) -> Any:
    """Return the MobileNetV2 image classifier, with `alpha` times the usual number of filters."""
    builder = Builder(include_top, weights, input_tensor, input_shape, pooling, classes, **kwargs)
    if weights == "imagenet" and alpha not in (0.35, 0.5, 0.75, 1.0, 1.3, 1.4):
        raise ValueError(f"ImageNet weights need an alpha of 0.35, 0.5, 0.75, 1.0, 1.3 or 1.4, got {alpha}.")
    layers, size = builder.layers, builder.get_image_size()
    size = size if size in (96, 128, 160, 192, 224) else 224
    x = builder.create_input(size)
    x = layers.ZeroPadding2D(correct_pad(None, x, 3), name="Conv1_pad")(x)
    x = layers.Conv2D(_round_filters(32 * alpha), 3, strides=2, use_bias=False, name="Conv1")(x)
    x = _normalize(builder, x, "bn_Conv1", "Conv1_relu")
    blocks = [(filters, 1 if index else stride) for filters, count, stride in _STAGES for index in range(count)]
    for index, (filters, stride) in enumerate(blocks):
        x = _apply_block(builder, x, _round_filters(int(filters * alpha)), stride, index)
    x = layers.Conv2D(_round_filters(1280 * max(alpha, 1)), 1, use_bias=False, name="Conv_1")(x)
    x = builder.classify(_normalize(builder, x, "Conv_1_bn", "out_relu"), "Logits", None)
    rows = size if weights == "imagenet" else builder.input_shape[builder.channel_axis == 1]
    url = f"{_WEIGHTS}/mobilenet_v2_weights_tf_dim_ordering_tf_kernels_{float(alpha)}_{size}"
    return builder.finish(x, f"mobilenetv2_{alpha:0.2f}_{rows}", url, "_no_top")
