"""Inception-ResNet-v2 (Szegedy et al., 2016)."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.keras.applications import imagenet_utils
from tf1compat.keras.applications.builder import DEEP_LEARNING_MODELS, Builder, define_application
from tf1compat.keras.applications.inception_v3 import (
    COLUMN_3,
    COLUMN_7,
    ROW_3,
    ROW_7,
    STEM,
    Step,
    apply_branch,
    apply_branches,
)

decode_predictions, preprocess_input = imagenet_utils.decode_predictions, imagenet_utils.scale_to_unit_range
_BRANCHES: dict[str, list[list[Step]]] = {
    "block35": [[(32, 1)], [(32, 1), (32, 3)], [(32, 1), (48, 3), (64, 3)]],
    "block17": [[(192, 1)], [(128, 1), (160, ROW_7), (192, COLUMN_7)]],
    "block8": [[(192, 1)], [(192, 1), (224, ROW_3), (256, COLUMN_3)]],
}


def _apply_blocks(builder: Builder, x: Tensor, kind: str, scales: list[float]) -> Tensor:
    for index, scale in enumerate(scales, 1):
        name = f"{kind}_{index}"
        mixed = apply_branches(builder, x, f"{name}_mixed", *_BRANCHES[kind])
        residual = builder.layers.Conv2D(builder.count_channels(x), 1, padding="same", name=f"{name}_conv")(mixed)
        # Files that Keras saved hold this very expression.
        add_scaled = builder.layers.Lambda(
            lambda inputs, scale: inputs[0] + inputs[1] * scale, arguments={"scale": scale}, name=name
        )
        x = add_scaled([x, residual])
        x = x if scale == 1 else builder.rectify(x, f"{name}_ac")
    return x


def _build(builder: Builder) -> Any:
    x = apply_branch(builder, builder.create_input(299, 75), STEM)
    x = apply_branches(
        builder, x, "mixed_5b", [(96, 1)], [(48, 1), (64, 5)], [(64, 1), (96, 3), (96, 3)], ["avg", (64, 1)]
    )
    x = _apply_blocks(builder, x, "block35", [0.17] * 10)
    x = apply_branches(builder, x, "mixed_6a", [(384, 3, 2)], [(256, 1), (256, 3), (384, 3, 2)], ["max"])
    x = _apply_blocks(builder, x, "block17", [0.1] * 20)
    x = apply_branches(
        builder,
        x,
        "mixed_7a",
        [(256, 1), (384, 3, 2)],
        [(256, 1), (288, 3, 2)],
        [(256, 1), (288, 3), (320, 3, 2)],
        ["max"],
    )
    x = apply_branch(builder, _apply_blocks(builder, x, "block8", [0.2] * 9 + [1.0]), [(1536, 1)], "conv_7b")
    url = f"{DEEP_LEARNING_MODELS}/v0.7/inception_resnet_v2_weights_tf_dim_ordering_tf_kernels"
    return builder.finish(builder.classify(x, "predictions"), "inception_resnet_v2", url)


InceptionResNetV2 = define_application("InceptionResNetV2", _build)
