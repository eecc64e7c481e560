"""The networks of Simonyan and Zisserman (2014), with convolutions in place of the dense layers."""

from collections.abc import Callable
from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib import layers
from tf1compat.contrib.framework.argument_scopes import arg_scope
from tf1compat.contrib.layers import utils
from tf1compat.graph.nodes import Tensor


def vgg_arg_scope(weight_decay: float = 0.0005) -> Any:
    """Return the `arg_scope` that these networks are trained with."""
    with (
        arg_scope(
            [layers.conv2d, layers.fully_connected],
            activation_fn=nn.relu,
            weights_regularizer=layers.l2_regularizer(weight_decay),
            biases_initializer=ops.zeros_initializer(),
        ),
        arg_scope([layers.conv2d], padding="SAME") as scope,
    ):
        return scope


def dense_stages(net: Tensor, window: int, num_classes: int, keep_prob: Any, is_training: Any) -> Tensor:
    """Apply two hidden stages of 4096 units and the output stage. The first sees `window` pixels each way."""
    for stage, size in ((6, window), (7, 1)):
        net = layers.conv2d(net, 4096, size, padding="VALID", scope=f"fc{stage}")
        net = layers.dropout(net, keep_prob, is_training=is_training, scope=f"dropout{stage}")
    return layers.conv2d(
        net,
        num_classes,
        1,
        activation_fn=None,
        normalizer_fn=None,
        biases_initializer=ops.zeros_initializer(),
        scope="fc8",
    )


def classified(
    body: Callable[[], Tensor], scope: Any, default_name: str, inputs: Any, squeeze: bool
) -> tuple[Tensor, dict[str, Tensor]]:
    """Return the logits that `body` builds in a scope, and its layers' outputs by name."""
    with ops.variable_scope(scope, default_name, [inputs]) as opened:
        collection = opened.original_name_scope + "_end_points"
        with arg_scope([layers.conv2d, layers.max_pool2d], outputs_collections=collection):
            net = body()
        end_points = utils.convert_collection_to_dict(collection)
        if squeeze:
            net = end_points[f"{opened.name}/fc8"] = ops.squeeze(net, [1, 2], name="fc8/squeezed")
        return net, end_points


def _network(name: str, repetitions: tuple[int, ...]) -> Any:
    def build(
        inputs: Any,
        num_classes: int = 1000,
        is_training: Any = True,
        dropout_keep_prob: Any = 0.5,
        spatial_squeeze: bool = True,
        scope: Any = name,
    ) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the logits, and the layers' outputs by name."""

        def body() -> Tensor:
            net = inputs
            for stage, (count, depth) in enumerate(zip(repetitions, (64, 128, 256, 512, 512)), 1):
                net = layers.repeat(net, count, layers.conv2d, depth, [3, 3], scope=f"conv{stage}")
                net = layers.max_pool2d(net, [2, 2], scope=f"pool{stage}")
            return dense_stages(net, 7, num_classes, dropout_keep_prob, is_training)

        return classified(body, scope, name, inputs, spatial_squeeze)

    build.__name__ = name
    vars(build)["default_image_size"] = 224
    return build


vgg_a = _network("vgg_a", (1, 1, 2, 2, 2))
vgg_d = vgg_16 = _network("vgg_16", (2, 2, 3, 3, 3))
vgg_e = vgg_19 = _network("vgg_19", (2, 2, 4, 4, 4))
