"""Xception (Chollet, 2016)."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.keras.applications import imagenet_utils
from tf1compat.keras.applications.builder import DEEP_LEARNING_MODELS, Builder, define_application

decode_predictions, preprocess_input = imagenet_utils.decode_predictions, imagenet_utils.scale_to_unit_range


def _build(builder: Builder) -> Any:
    def separate(x: Tensor, filters: int, name: str) -> Tensor:
        return builder.normalize(
            layers.SeparableConv2D(filters, 3, padding="same", use_bias=False, name=name)(x), f"{name}_bn"
        )

    def apply_units(x: Tensor, block: int, widths: tuple[int, ...]) -> Tensor:
        for index, filters in enumerate(widths, 1):
            name = f"block{block}_sepconv{index}"
            x = separate(x if (block, index) == (2, 1) else builder.rectify(x, f"{name}_act"), filters, name)
        return x

    layers, x = builder.layers, builder.create_input(299, 71)
    for name, filters, stride in (("block1_conv1", 32, 2), ("block1_conv2", 64, 1)):
        x = layers.Conv2D(filters, 3, strides=stride, use_bias=False, name=name)(x)
        x = builder.rectify(builder.normalize(x, f"{name}_bn"), f"{name}_act")
    reducing_widths = {2: (128, 128), 3: (256, 256), 4: (728, 728), 13: (728, 1024)}
    for block in range(2, 14):
        if widths := reducing_widths.get(block):
            shortcut = builder.normalize(
                layers.Conv2D(widths[-1], 1, strides=2, padding="same", use_bias=False)(x), None
            )
            x = layers.MaxPooling2D(3, strides=2, padding="same", name=f"block{block}_pool")(
                apply_units(x, block, widths)
            )
        else:
            shortcut, x = x, apply_units(x, block, (728,) * 3)
        x = layers.Add()([x, shortcut])
    for name, filters in (("block14_sepconv1", 1536), ("block14_sepconv2", 2048)):
        x = builder.rectify(separate(x, filters, name), f"{name}_act")
    url = f"{DEEP_LEARNING_MODELS}/v0.4/xception_weights_tf_dim_ordering_tf_kernels"
    return builder.finish(builder.classify(x, "predictions"), "xception", url)


Xception = define_application("Xception", _build)
