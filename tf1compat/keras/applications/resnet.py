"""Residual networks (He et al., 2015), and what they share with their second version."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.keras.applications import imagenet_utils
from tf1compat.keras.applications.builder import KERAS_APPLICATIONS, Builder, define_application

decode_predictions, preprocess_input = imagenet_utils.decode_predictions, imagenet_utils.preprocess_input
STAGE_DEPTHS = {50: (3, 4, 6, 3), 101: (3, 4, 23, 3), 152: (3, 8, 36, 3)}
EPSILON = 1.001e-5


def apply_stem(builder: Builder, is_preactivated: bool) -> Tensor:
    """Return the input after the first convolution and pooling."""
    layers = builder.layers
    x = builder.create_input(224)
    x = layers.ZeroPadding2D(3, name="conv1_pad")(x)
    x = layers.Conv2D(64, 7, strides=2, name="conv1_conv")(x)
    if not is_preactivated:
        x = builder.rectify(builder.normalize(x, "conv1_bn", epsilon=EPSILON), "conv1_relu")
    x = layers.ZeroPadding2D(1, name="pool1_pad")(x)
    return layers.MaxPooling2D(3, strides=2, name="pool1_pool")(x)


def finish_resnet(builder: Builder, x: Tensor, name: str) -> Any:
    """Add the classifier, and return the model."""
    url = f"{KERAS_APPLICATIONS}/resnet/{name}_weights_tf_dim_ordering_tf_kernels"
    return builder.finish(builder.classify(x, "probs", names_pooling=True), name, url)


def _apply_block(builder: Builder, x: Tensor, filters: int, stride: int, projects: bool, name: str) -> Tensor:
    def convolve(inputs: Tensor, index: int, *args: Any, **kwargs: Any) -> Tensor:
        outputs = builder.layers.Conv2D(*args, name=f"{name}_{index}_conv", **kwargs)(inputs)
        return builder.normalize(outputs, f"{name}_{index}_bn", epsilon=EPSILON)

    shortcut = convolve(x, 0, 4 * filters, 1, strides=stride) if projects else x
    x = builder.rectify(convolve(x, 1, filters, 1, strides=stride), f"{name}_1_relu")
    x = builder.rectify(convolve(x, 2, filters, 3, padding="same"), f"{name}_2_relu")
    x = convolve(x, 3, 4 * filters, 1)
    return builder.rectify(builder.layers.Add(name=f"{name}_add")([shortcut, x]), f"{name}_out")


def _build(builder: Builder, depth: int) -> Any:
    x = apply_stem(builder, is_preactivated=False)
    for stage, count in enumerate(STAGE_DEPTHS[depth]):
        for index in range(count):
            stride = 2 if stage and not index else 1
            x = _apply_block(builder, x, 64 << stage, stride, not index, f"conv{stage + 2}_block{index + 1}")
    return finish_resnet(builder, x, f"resnet{depth}")


ResNet50, ResNet101, ResNet152 = (define_application(f"ResNet{depth}", _build, depth) for depth in STAGE_DEPTHS)
