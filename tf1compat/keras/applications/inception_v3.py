"""Inception-v3 (Szegedy et al., 2015)."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.keras.applications import imagenet_utils
from tf1compat.keras.applications.builder import DEEP_LEARNING_MODELS, Builder, define_application

decode_predictions, preprocess_input = imagenet_utils.decode_predictions, imagenet_utils.scale_to_unit_range
# A step of a branch: "max" or "avg" pooling, or a convolution's filters, window, and then "valid" or a stride of 2.
type Step = str | tuple[Any, ...]
ROW_7, COLUMN_7, ROW_3, COLUMN_3 = (1, 7), (7, 1), (1, 3), (3, 1)
STEM: list[Step] = [(32, 3, 2), (32, 3, "valid"), (64, 3), "max", (80, 1, "valid"), (192, 3, "valid"), "max"]


def apply_branch(builder: Builder, x: Tensor, steps: list[Step], name: str | None = None) -> Tensor:
    """Apply poolings, and convolutions that are each normalized and rectified."""
    layers = builder.layers
    for step in steps:
        if isinstance(step, str):
            x = (layers.MaxPooling2D(3, 2) if step == "max" else layers.AveragePooling2D(3, 1, padding="same"))(x)
            continue
        filters, window, *modifiers = step
        options = {"strides": 2 if 2 in modifiers else 1, "padding": "valid" if modifiers else "same"}
        x = layers.Conv2D(filters, window, use_bias=False, name=name, **options)(x)
        x = builder.rectify(builder.normalize(x, name and f"{name}_bn", scale=False), name and f"{name}_ac")
    return x


def apply_branches(builder: Builder, x: Tensor, name: str | None, *branches: list[Step]) -> Tensor:
    """Apply each branch to `x`, and join the results."""
    return builder.concatenate([apply_branch(builder, x, steps) for steps in branches], name)


def _build(builder: Builder) -> Any:
    x = apply_branch(builder, builder.create_input(299, 75), STEM)
    for index, filters in enumerate((32, 64, 64)):
        branches: list[list[Step]] = [[(64, 1)], [(48, 1), (64, 5)], [(64, 1), (96, 3), (96, 3)], ["avg", (filters, 1)]]
        x = apply_branches(builder, x, f"mixed{index}", *branches)
    x = apply_branches(builder, x, "mixed3", [(384, 3, 2)], [(64, 1), (96, 3), (96, 3, 2)], ["max"])
    for index, n in enumerate((128, 160, 160, 192), 4):
        double: list[Step] = [(n, 1), (n, COLUMN_7), (n, ROW_7), (n, COLUMN_7), (192, ROW_7)]
        x = apply_branches(
            builder, x, f"mixed{index}", [(192, 1)], [(n, 1), (n, ROW_7), (192, COLUMN_7)], double, ["avg", (192, 1)]
        )
    x = apply_branches(
        builder, x, "mixed8", [(192, 1), (320, 3, 2)], [(192, 1), (192, ROW_7), (192, COLUMN_7), (192, 3, 2)], ["max"]
    )
    for index in range(2):
        fork: list[list[Step]] = [[(384, ROW_3)], [(384, COLUMN_3)]]
        parts = [
            apply_branch(builder, x, [(320, 1)]),
            apply_branches(builder, apply_branch(builder, x, [(384, 1)]), f"mixed9_{index}", *fork),
            apply_branches(builder, apply_branch(builder, x, [(448, 1), (384, 3)]), None, *fork),
            apply_branch(builder, x, ["avg", (192, 1)]),
        ]
        x = builder.concatenate(parts, f"mixed{9 + index}")
    url = f"{DEEP_LEARNING_MODELS}/v0.5/inception_v3_weights_tf_dim_ordering_tf_kernels"
    return builder.finish(builder.classify(x, "predictions"), "inception_v3", url)


InceptionV3 = define_application("InceptionV3", _build)
