"""ResNet-50 under the layer names of its Caffe release, which standalone Keras uses."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.keras.applications import imagenet_utils, resnet
from tf1compat.keras.applications.builder import DEEP_LEARNING_MODELS, Builder, define_application

decode_predictions, preprocess_input = imagenet_utils.decode_predictions, imagenet_utils.preprocess_input


def _apply_block(builder: Builder, x: Tensor, filters: int, stride: int, projects: bool, label: str) -> Tensor:
    def convolve(inputs: Tensor, branch: str, *args: Any, **kwargs: Any) -> Tensor:
        layer = builder.layers.Conv2D(
            *args, kernel_initializer="he_normal", name=f"res{label}_branch{branch}", **kwargs
        )
        return builder.normalize(layer(inputs), f"bn{label}_branch{branch}")

    y = builder.rectify(convolve(x, "2a", filters, 1, strides=stride))
    y = convolve(builder.rectify(convolve(y, "2b", filters, 3, padding="same")), "2c", 4 * filters, 1)
    shortcut = convolve(x, "1", 4 * filters, 1, strides=stride) if projects else x
    return builder.rectify(builder.layers.Add()([y, shortcut]))


def _build(builder: Builder) -> Any:
    layers, x = builder.layers, builder.create_input(224)
    x = layers.ZeroPadding2D(3, name="conv1_pad")(x)
    x = layers.Conv2D(64, 7, strides=2, kernel_initializer="he_normal", name="conv1")(x)
    x = layers.ZeroPadding2D(1, name="pool1_pad")(builder.rectify(builder.normalize(x, "bn_conv1")))
    x = layers.MaxPooling2D(3, strides=2)(x)
    for stage, count in enumerate(resnet.STAGE_DEPTHS[50]):
        for index, letter in enumerate("abcdef"[:count]):
            x = _apply_block(
                builder, x, 64 << stage, 2 if stage and not index else 1, not index, f"{stage + 2}{letter}"
            )
    url = f"{DEEP_LEARNING_MODELS}/v0.2/resnet50_weights_tf_dim_ordering_tf_kernels"
    return builder.finish(builder.classify(x, "fc1000"), "resnet50", url)


ResNet50 = resnet.ResNet50
CaffeResNet50 = define_application("ResNet50", _build)
