"""The network of Ioffe and Szegedy (2015), with the variable names of its published checkpoint."""

import functools
from typing import Any

from tf1compat import ops
from tf1compat.contrib import layers
from tf1compat.contrib.framework.argument_scopes import arg_scope
from tf1compat.contrib.slim.nets.stages import (
    Step,
    averaged,
    class_scores,
    convolutions,
    norm_options,
    run_stages,
    scaler,
    training_scope,
)
from tf1compat.graph.nodes import Tensor


def _narrowed(depth: int, *rest: Any) -> list[Step]:
    return [Step("Conv2d_0a_1x1", depth, stddev=0.09), *convolutions(*rest)]


def _block(direct: int, once: tuple[int, int], twice: tuple[int, int], pooled: int, pool: str = "Avg") -> Any:
    return [
        convolutions("0a_1x1", direct),
        _narrowed(once[0], "0b_3x3", once[1]),
        _narrowed(twice[0], "0b_3x3", twice[1], "0c_3x3", twice[1]),
        [Step(f"{pool}Pool_0a_3x3"), Step("Conv2d_0b_1x1", pooled, stddev=0.1)],
    ]


def _halving_block(once: tuple[int, int], twice: tuple[int, int]) -> Any:
    return [
        [*_narrowed(once[0]), Step("Conv2d_1a_3x3", once[1], 2)],
        [*_narrowed(twice[0], "0b_3x3", twice[1]), Step("Conv2d_1a_3x3", twice[1], 2)],
        [Step("MaxPool_1a_3x3", stride=2)],
    ]


_STEM = [
    Step("MaxPool_2a_3x3", stride=2),
    Step("Conv2d_2b_1x1", 64, stddev=0.1),
    Step("Conv2d_2c_3x3", 192),
    Step("MaxPool_3a_3x3", stride=2),
]
_BLOCKS = {
    "Mixed_3b": _block(64, (64, 64), (64, 96), 32),
    "Mixed_3c": _block(64, (64, 96), (64, 96), 64),
    "Mixed_4a": _halving_block((128, 160), (64, 96)),
    "Mixed_4b": _block(224, (64, 96), (96, 128), 128),
    "Mixed_4c": _block(192, (96, 128), (96, 128), 128),
    "Mixed_4d": _block(160, (128, 160), (128, 160), 96),
    "Mixed_4e": _block(96, (128, 192), (160, 192), 96),
    "Mixed_5a": _halving_block((128, 192), (192, 256)),
    "Mixed_5b": _block(352, (192, 320), (160, 224), 128),
    "Mixed_5c": _block(352, (192, 320), (192, 224), 128, "Max"),
}


def inception_v2_base(
    inputs: Any, final_endpoint: str = "Mixed_5c", min_depth: int = 16, depth_multiplier: float = 1.0, scope: Any = None
) -> tuple[Tensor, dict[str, Tensor]]:
    """Return the features at `final_endpoint`, and each stage's output by name."""
    scaled = scaler(min_depth, depth_multiplier)
    first = functools.partial(
        layers.separable_conv2d,
        num_outputs=scaled(64),
        kernel_size=7,
        depth_multiplier=min(scaled(64) // 3, 8),
        stride=2,
        padding="SAME",
        weights_initializer=ops.truncated_normal_initializer(0.0, 1.0),
        scope="Conv2d_1a_7x7",
    )
    with ops.variable_scope(scope, "InceptionV2", [inputs]):
        stages = {"Conv2d_1a_7x7": first, **{step.name: step for step in _STEM}, **_BLOCKS}
        return run_stages(inputs, stages, final_endpoint, scaled)


def inception_v2(
    inputs: Any,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: Any = 0.8,
    min_depth: int = 16,
    depth_multiplier: float = 1.0,
    prediction_fn: Any = layers.softmax,
    spatial_squeeze: bool = True,
    reuse: Any = None,
    scope: Any = "InceptionV2",
) -> tuple[Tensor, dict[str, Tensor]]:
    """Return the logits, and each stage's output by name."""
    with (
        ops.variable_scope(scope, "InceptionV2", [inputs], reuse=reuse) as scope,
        arg_scope([layers.batch_norm, layers.dropout], is_training=is_training),
    ):
        net, end_points = inception_v2_base(inputs, "Mixed_5c", min_depth, depth_multiplier, scope)
        with ops.variable_scope("Logits"):
            net = layers.dropout(averaged(net, 7), dropout_keep_prob, scope="Dropout_1b")
            logits = class_scores(num_classes, spatial_squeeze, net, "Conv2d_1c_1x1")
        return logits, end_points | {"Logits": logits, "Predictions": prediction_fn(logits, scope="Predictions")}


def inception_v2_arg_scope(weight_decay: float = 0.00004, batch_norm_var_collection: str = "moving_vars") -> Any:
    """Return the `arg_scope` that the network is trained with."""
    return training_scope(weight_decay, norm_options(batch_norm_var_collection))


vars(inception_v2)["default_image_size"] = 224
