"""The network of Szegedy et al. (2015), with the variable names of its published checkpoint."""

import functools
from typing import Any

from tf1compat import ops
from tf1compat.contrib import layers
from tf1compat.contrib.framework.argument_scopes import arg_scope
from tf1compat.contrib.slim.nets.stages import (
    Step,
    apply_step,
    averaged,
    class_scores,
    convolutions,
    fitting_window,
    norm_options,
    run_stages,
    scaler,
    training_scope,
)
from tf1compat.graph.defaults import GraphKeys
from tf1compat.graph.nodes import Tensor


def _halving(name: str, depth: int = 0) -> Step:
    return Step(name, depth, 2, "VALID", 3)


def _pooled(depth: int) -> list[Any]:
    return [Step("AvgPool_0a_3x3"), *convolutions("0b_1x1", depth)]


def _small(pooled: int, wide: list[Any] | None = None) -> list[Any]:
    deep = convolutions("0a_1x1", 64, "0b_3x3", 96, "0c_3x3", 96)
    return [convolutions("0a_1x1", 64), wide or convolutions("0a_1x1", 48, "0b_5x5", 64), deep, _pooled(pooled)]


def _factored(n: int) -> list[Any]:
    once = convolutions("0a_1x1", n, "0b_1x7", n, "0c_7x1", 192)
    twice = convolutions("0a_1x1", n, "0b_7x1", n, "0c_1x7", n, "0d_7x1", n, "0e_1x7", 192)
    return [convolutions("0a_1x1", 192), once, twice, _pooled(192)]


def _forked(last_name: str) -> list[Any]:
    short = [*convolutions("0a_1x1", 384), convolutions("0b_1x3", 384, last_name, 384)]
    long = [*convolutions("0a_1x1", 448, "0b_3x3", 384), convolutions("0c_1x3", 384, "0d_3x1", 384)]
    return [convolutions("0a_1x1", 320), short, long, _pooled(192)]


_STEM = [
    _halving("Conv2d_1a_3x3", 32),
    Step("Conv2d_2a_3x3", 32, padding="VALID"),
    Step("Conv2d_2b_3x3", 64),
    _halving("MaxPool_3a_3x3"),
    Step("Conv2d_3b_1x1", 80, padding="VALID"),
    Step("Conv2d_4a_3x3", 192, padding="VALID"),
    _halving("MaxPool_5a_3x3"),
]
# Each block's branches. A list within a branch is a fork, whose results are joined.
_BLOCKS = {
    "Mixed_5b": _small(32),
    "Mixed_5c": _small(64, [Step("Conv2d_0b_1x1", 48), Step("Conv_1_0c_5x5", 64)]),
    "Mixed_5d": _small(64),
    "Mixed_6a": [
        [_halving("Conv2d_1a_1x1", 384)],
        [*convolutions("0a_1x1", 64, "0b_3x3", 96), _halving("Conv2d_1a_1x1", 96)],
        [_halving("MaxPool_1a_3x3")],
    ],
    "Mixed_6b": _factored(128),
    "Mixed_6c": _factored(160),
    "Mixed_6d": _factored(160),
    "Mixed_6e": _factored(192),
    "Mixed_7a": [
        [*convolutions("0a_1x1", 192), _halving("Conv2d_1a_3x3", 320)],
        [*convolutions("0a_1x1", 192, "0b_1x7", 192, "0c_7x1", 192), _halving("Conv2d_1a_3x3", 192)],
        [_halving("MaxPool_1a_3x3")],
    ],
    "Mixed_7b": _forked("0b_3x1"),
    "Mixed_7c": _forked("0c_3x1"),
}


def inception_v3_base(
    inputs: Any, final_endpoint: str = "Mixed_7c", min_depth: int = 16, depth_multiplier: float = 1.0, scope: Any = None
) -> tuple[Tensor, dict[str, Tensor]]:
    """Return the features at `final_endpoint`, and each stage's output by name."""
    with ops.variable_scope(scope, "InceptionV3", [inputs]):
        stages = {step.name: step for step in _STEM} | _BLOCKS
        return run_stages(inputs, stages, final_endpoint, scaler(min_depth, depth_multiplier))


def inception_v3(
    inputs: Any,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: Any = 0.8,
    min_depth: int = 16,
    depth_multiplier: float = 1.0,
    prediction_fn: Any = layers.softmax,
    spatial_squeeze: bool = True,
    reuse: Any = None,
    scope: Any = "InceptionV3",
) -> tuple[Tensor, dict[str, Tensor]]:
    """Return the logits, and each stage's output by name."""

    logits = functools.partial(class_scores, num_classes, spatial_squeeze)
    scaled = scaler(min_depth, depth_multiplier)
    with (
        ops.variable_scope(scope, "InceptionV3", [inputs], reuse=reuse) as scope,
        arg_scope([layers.batch_norm, layers.dropout], is_training=is_training),
    ):
        net, end_points = inception_v3_base(inputs, "Mixed_7c", min_depth, depth_multiplier, scope)
        with ops.variable_scope("AuxLogits"):
            side = apply_step(end_points["Mixed_6e"], Step("AvgPool_1a_5x5", 0, 3, "VALID"), scaled)
            side = apply_step(side, Step("Conv2d_1b_1x1", 128), scaled)
            rows, columns = fitting_window(side, 5)
            side = layers.conv2d(
                side,
                scaled(768),
                [rows, columns],
                padding="VALID",
                weights_initializer=ops.truncated_normal_initializer(0.0, 0.01),
                scope=f"Conv2d_2a_{rows}x{columns}",
            )
            end_points["AuxLogits"] = logits(
                side, "Conv2d_2b_1x1", weights_initializer=ops.truncated_normal_initializer(0.0, 0.001)
            )
        with ops.variable_scope("Logits"):
            end_points["PreLogits"] = layers.dropout(averaged(net, 8), dropout_keep_prob, scope="Dropout_1b")
            end_points["Logits"] = logits(end_points["PreLogits"], "Conv2d_1c_1x1")
        end_points["Predictions"] = prediction_fn(end_points["Logits"], scope="Predictions")
    return end_points["Logits"], end_points


def inception_v3_arg_scope(
    weight_decay: float = 0.00004,
    batch_norm_var_collection: str = "moving_vars",
    batch_norm_decay: float = 0.9997,
    batch_norm_epsilon: float = 0.001,
    updates_collections: Any = GraphKeys.UPDATE_OPS,
    use_fused_batchnorm: bool = True,
) -> Any:
    """Return the `arg_scope` that the network is trained with."""
    norm = norm_options(batch_norm_var_collection, batch_norm_decay, batch_norm_epsilon, updates_collections)
    return training_scope(weight_decay, norm | {"fused": use_fused_batchnorm})


vars(inception_v3)["default_image_size"] = 299
