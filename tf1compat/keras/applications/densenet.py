"""Densely connected networks (Huang et al., 2016)."""

import functools
from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.keras.applications import imagenet_utils
from tf1compat.keras.applications.builder import KERAS_APPLICATIONS, Builder, define_application

decode_predictions, preprocess_input = (
    imagenet_utils.decode_predictions,
    functools.partial(imagenet_utils.preprocess_input, mode="torch"),
)
_BLOCK_DEPTHS = {121: (6, 12, 24, 16), 169: (6, 12, 32, 32), 201: (6, 12, 48, 32)}
_GROWTH_RATE = 32


def _build(builder: Builder, depth: int) -> Any:
    def activate(x: Tensor, prefix: str) -> Tensor:
        return builder.rectify(builder.normalize(x, f"{prefix}bn", epsilon=1.001e-5), f"{prefix}relu")

    layers, x = builder.layers, builder.create_input(224)
    convolution = functools.partial(layers.Conv2D, use_bias=False)
    x = activate(convolution(64, 7, strides=2, name="conv1/conv")(layers.ZeroPadding2D(3)(x)), "conv1/")
    x = layers.MaxPooling2D(3, strides=2, name="pool1")(layers.ZeroPadding2D(1)(x))
    for stage, count in enumerate(_BLOCK_DEPTHS[depth], 2):
        for name in (f"conv{stage}_block{index + 1}" for index in range(count)):
            y = convolution(4 * _GROWTH_RATE, 1, name=f"{name}_1_conv")(activate(x, f"{name}_0_"))
            y = convolution(_GROWTH_RATE, 3, padding="same", name=f"{name}_2_conv")(activate(y, f"{name}_1_"))
            x = builder.concatenate([x, y], f"{name}_concat")
        if stage < 5:
            x = convolution(builder.count_channels(x) // 2, 1, name=f"pool{stage}_conv")(activate(x, f"pool{stage}_"))
            x = layers.AveragePooling2D(2, name=f"pool{stage}_pool")(x)
    url = f"{KERAS_APPLICATIONS}/densenet/densenet{depth}_weights_tf_dim_ordering_tf_kernels"
    return builder.finish(builder.classify(activate(x, ""), "fc1000", names_pooling=True), f"densenet{depth}", url)


DenseNet121, DenseNet169, DenseNet201 = (define_application(f"DenseNet{n}", _build, n) for n in _BLOCK_DEPTHS)
