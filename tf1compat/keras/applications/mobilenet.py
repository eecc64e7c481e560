"""MobileNet (Howard et al., 2017)."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.keras.applications import imagenet_utils
from tf1compat.keras.applications.builder import DEEP_LEARNING_MODELS, Builder

decode_predictions, preprocess_input = imagenet_utils.decode_predictions, imagenet_utils.scale_to_unit_range
_FILTERS = (64, 128, 128, 256, 256, 512, 512, 512, 512, 512, 512, 1024, 1024)
_STRIDED_BLOCKS = (2, 4, 6, 12)


def MobileNet(
    input_shape: Any = None,
    alpha: float = 1.0,
    depth_multiplier: int = 1,
    dropout: float = 1e-3,
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    **kwargs: Any,
) -> Any:
    """Return the MobileNet image classifier, with `alpha` times the usual number of filters."""
    builder = Builder(include_top, weights, input_tensor, input_shape, pooling, classes, **kwargs)
    if weights == "imagenet" and (depth_multiplier != 1 or alpha not in (0.25, 0.5, 0.75, 1.0)):
        raise ValueError("ImageNet weights need depth_multiplier=1, and an alpha of 0.25, 0.5, 0.75 or 1.0.")
    layers, size = builder.layers, builder.get_image_size() if input_shape else None
    size = size if size in (128, 160, 192, 224) else 224

    def apply_unit(x: Tensor, convolution: Any) -> Tensor:
        return layers.ReLU(6.0, name=f"{convolution.name}_relu")(
            builder.normalize(convolution(x), f"{convolution.name}_bn")
        )

    x = builder.create_input(size)
    x = layers.ZeroPadding2D(((0, 1), (0, 1)), name="conv1_pad")(x)
    x = apply_unit(x, layers.Conv2D(int(32 * alpha), 3, strides=2, use_bias=False, name="conv1"))
    for block, filters in enumerate(_FILTERS, 1):
        options: dict[str, Any] = {"strides": 2} if block in _STRIDED_BLOCKS else {"padding": "same"}
        x = layers.ZeroPadding2D(((0, 1), (0, 1)), name=f"conv_pad_{block}")(x) if block in _STRIDED_BLOCKS else x
        x = apply_unit(
            x,
            layers.DepthwiseConv2D(
                3, depth_multiplier=depth_multiplier, use_bias=False, name=f"conv_dw_{block}", **options
            ),
        )
        x = apply_unit(
            x, layers.Conv2D(int(filters * alpha), 1, padding="same", use_bias=False, name=f"conv_pw_{block}")
        )
    if include_top:
        shape = (1, 1, -1) if builder.channel_axis == 3 else (-1, 1, 1)
        x = layers.Reshape(shape, name="reshape_1")(layers.GlobalAveragePooling2D()(x))
        x = layers.Conv2D(classes, 1, padding="same", name="conv_preds")(layers.Dropout(dropout, name="dropout")(x))
        x = layers.Activation("softmax", name="act_softmax")(layers.Reshape((classes,), name="reshape_2")(x))
    else:
        x = builder.pool(x)
    label = {1.0: "1_0", 0.75: "7_5", 0.5: "5_0"}.get(alpha, "2_5")
    rows = size if weights == "imagenet" else builder.input_shape[builder.channel_axis == 1]
    return builder.finish(
        x, f"mobilenet_{alpha:0.2f}_{rows}", f"{DEEP_LEARNING_MODELS}/v0.6/mobilenet_{label}_{size}_tf", "_no_top"
    )
