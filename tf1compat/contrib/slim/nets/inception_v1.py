"""GoogLeNet (Szegedy et al., 2014), with the variable names of its published checkpoint."""

from typing import Any

from tf1compat import ops
from tf1compat.contrib import layers
from tf1compat.contrib.framework.argument_scopes import arg_scope
from tf1compat.contrib.slim.nets.stages import (
    Step,
    class_scores,
    convolutions,
    norm_options,
    run_stages,
    training_scope,
)
from tf1compat.graph.nodes import Tensor


def _block(direct: int, first: tuple[int, int], second: tuple[int, int], pooled: int, label: str = "0b_3x3") -> Any:
    return [
        convolutions("0a_1x1", direct),
        convolutions("0a_1x1", first[0], "0b_3x3", first[1]),
        convolutions("0a_1x1", second[0], label, second[1]),
        [Step("MaxPool_0a_3x3"), *convolutions("0b_1x1", pooled)],
    ]


def _single(*steps: Step) -> dict[str, Step]:
    return {step.name: step for step in steps}


_STAGES = {
    **_single(Step("Conv2d_1a_7x7", 64, 2), Step("MaxPool_2a_3x3", stride=2)),
    **_single(*convolutions("2b_1x1", 64, "2c_3x3", 192), Step("MaxPool_3a_3x3", stride=2)),
    "Mixed_3b": _block(64, (96, 128), (16, 32), 32),
    "Mixed_3c": _block(128, (128, 192), (32, 96), 64),
    **_single(Step("MaxPool_4a_3x3", stride=2)),
    "Mixed_4b": _block(192, (96, 208), (16, 48), 64),
    "Mixed_4c": _block(160, (112, 224), (24, 64), 64),
    "Mixed_4d": _block(128, (128, 256), (24, 64), 64),
    "Mixed_4e": _block(112, (144, 288), (32, 64), 64),
    "Mixed_4f": _block(256, (160, 320), (32, 128), 128),
    **_single(Step("MaxPool_5a_2x2", stride=2)),
    "Mixed_5b": _block(256, (160, 320), (32, 128), 128, "0a_3x3"),
    "Mixed_5c": _block(384, (192, 384), (48, 128), 128),
}


def inception_v1_base(
    inputs: Any, final_endpoint: str = "Mixed_5c", scope: Any = "InceptionV1"
) -> tuple[Tensor, dict[str, Tensor]]:
    """Return the features at `final_endpoint`, and each stage's output by name."""
    with (
        ops.variable_scope(scope, "InceptionV1", [inputs]),
        arg_scope([layers.conv2d], weights_initializer=ops.truncated_normal_initializer(0.0, 0.01)),
    ):
        return run_stages(inputs, _STAGES, final_endpoint)


def inception_v1(
    inputs: Any,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: Any = 0.8,
    prediction_fn: Any = layers.softmax,
    spatial_squeeze: bool = True,
    reuse: Any = None,
    scope: Any = "InceptionV1",
) -> tuple[Tensor, dict[str, Tensor]]:
    """Return the logits, and each stage's output by name."""
    with (
        ops.variable_scope(scope, "InceptionV1", [inputs], reuse=reuse) as scope,
        arg_scope([layers.batch_norm, layers.dropout], is_training=is_training),
    ):
        net, end_points = inception_v1_base(inputs, scope=scope)
        with ops.variable_scope("Logits"):
            net = layers.avg_pool2d(net, 7, 1, scope="MaxPool_0a_7x7")
            net = layers.dropout(net, dropout_keep_prob, scope="Dropout_0b")
            logits = class_scores(num_classes, spatial_squeeze, net, "Conv2d_0c_1x1")
            return logits, end_points | {"Logits": logits, "Predictions": prediction_fn(logits, scope="Predictions")}


def inception_v1_arg_scope(
    weight_decay: float = 0.00004, use_batch_norm: bool = True, batch_norm_var_collection: str = "moving_vars"
) -> Any:
    """Return the `arg_scope` that the network is trained with."""
    return training_scope(weight_decay, norm_options(batch_norm_var_collection) if use_batch_norm else {})


vars(inception_v1)["default_image_size"] = 224
