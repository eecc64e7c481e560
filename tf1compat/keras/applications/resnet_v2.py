"""Residual networks that normalize before each convolution (He et al., 2016)."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.keras.applications import imagenet_utils
from tf1compat.keras.applications.builder import Builder, define_application
from tf1compat.keras.applications.resnet import EPSILON, STAGE_DEPTHS, apply_stem, finish_resnet

decode_predictions, preprocess_input = imagenet_utils.decode_predictions, imagenet_utils.scale_to_unit_range


def _activate(builder: Builder, x: Tensor, name: str) -> Tensor:
    return builder.rectify(builder.normalize(x, f"{name}_bn", epsilon=EPSILON), f"{name}_relu")


def _apply_block(builder: Builder, inputs: Tensor, filters: int, stride: int, projects: bool, name: str) -> Tensor:
    layers, x = builder.layers, _activate(builder, inputs, f"{name}_preact")
    if projects:
        shortcut = layers.Conv2D(4 * filters, 1, strides=stride, name=f"{name}_0_conv")(x)
    else:
        shortcut = layers.MaxPooling2D(1, strides=stride)(inputs) if stride > 1 else inputs
    x = _activate(builder, layers.Conv2D(filters, 1, use_bias=False, name=f"{name}_1_conv")(x), f"{name}_1")
    x = layers.ZeroPadding2D(1, name=f"{name}_2_pad")(x)
    x = _activate(
        builder, layers.Conv2D(filters, 3, strides=stride, use_bias=False, name=f"{name}_2_conv")(x), f"{name}_2"
    )
    return layers.Add(name=f"{name}_out")([shortcut, layers.Conv2D(4 * filters, 1, name=f"{name}_3_conv")(x)])


def _build(builder: Builder, depth: int) -> Any:
    x = apply_stem(builder, is_preactivated=True)
    for stage, count in enumerate(STAGE_DEPTHS[depth]):
        for index in range(count):
            stride = 2 if stage < 3 and index == count - 1 else 1
            x = _apply_block(builder, x, 64 << stage, stride, not index, f"conv{stage + 2}_block{index + 1}")
    return finish_resnet(builder, _activate(builder, x, "post"), f"resnet{depth}v2")


ResNet50V2, ResNet101V2, ResNet152V2 = (define_application(f"ResNet{depth}V2", _build, depth) for depth in STAGE_DEPTHS)
