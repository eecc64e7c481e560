"""The network of Krizhevsky (2014), with convolutions in place of the dense layers."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib import layers
from tf1compat.contrib.framework.argument_scopes import arg_scope
from tf1compat.contrib.slim.nets.vgg import classified, dense_stages
from tf1compat.graph.nodes import Tensor


def alexnet_v2_arg_scope(weight_decay: float = 0.0005) -> Any:
    """Return the `arg_scope` that the network is trained with."""
    with (
        arg_scope(
            [layers.conv2d, layers.fully_connected],
            activation_fn=nn.relu,
            biases_initializer=ops.constant_initializer(0.1),
            weights_regularizer=layers.l2_regularizer(weight_decay),
        ),
        arg_scope([layers.conv2d], padding="SAME"),
        arg_scope([layers.max_pool2d], padding="VALID") as scope,
    ):
        return scope


def alexnet_v2(
    inputs: Any,
    num_classes: int = 1000,
    is_training: Any = True,
    dropout_keep_prob: Any = 0.5,
    spatial_squeeze: bool = True,
    scope: Any = "alexnet_v2",
) -> tuple[Tensor, dict[str, Tensor]]:
    """Return the logits, and the layers' outputs by name."""

    def body() -> Tensor:
        net = layers.conv2d(inputs, 64, 11, 4, padding="VALID", scope="conv1")
        net = layers.conv2d(layers.max_pool2d(net, 3, 2, scope="pool1"), 192, 5, scope="conv2")
        net = layers.max_pool2d(net, 3, 2, scope="pool2")
        for stage, depth in ((3, 384), (4, 384), (5, 256)):
            net = layers.conv2d(net, depth, 3, scope=f"conv{stage}")
        net = layers.max_pool2d(net, 3, 2, scope="pool5")
        with arg_scope(
            [layers.conv2d],
            weights_initializer=ops.truncated_normal_initializer(0.0, 0.005),
            biases_initializer=ops.constant_initializer(0.1),
        ):
            return dense_stages(net, 5, num_classes, dropout_keep_prob, is_training)

    return classified(body, scope, "alexnet_v2", inputs, spatial_squeeze)


vars(alexnet_v2)["default_image_size"] = 224
