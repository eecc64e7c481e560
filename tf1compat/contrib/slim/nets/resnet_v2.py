"""The ResNets of He et al. (2016): each unit starts with its normalisation and activation."""

import functools
from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib import layers
from tf1compat.contrib.framework.argument_scopes import add_arg_scope
from tf1compat.contrib.layers import utils
from tf1compat.contrib.slim.nets import resnet_utils
from tf1compat.graph.nodes import Tensor

resnet_arg_scope = resnet_utils.resnet_arg_scope


@add_arg_scope
def bottleneck(
    inputs: Any,
    depth: int,
    depth_bottleneck: int,
    stride: int,
    rate: int = 1,
    outputs_collections: Any = None,
    scope: Any = None,
) -> Tensor:
    """Apply one residual unit."""
    with ops.variable_scope(scope, "bottleneck_v2", [inputs]) as scope:
        active = layers.batch_norm(inputs, activation_fn=nn.relu, scope="preact")
        if depth == utils.last_dimension(inputs.shape, 4):
            shortcut = resnet_utils.subsample(inputs, stride, "shortcut")
        else:
            shortcut = layers.conv2d(
                active, depth, [1, 1], stride=stride, normalizer_fn=None, activation_fn=None, scope="shortcut"
            )
        outputs = shortcut + resnet_utils.residual_branch(
            active, depth, depth_bottleneck, stride, rate, normalizer_fn=None
        )
        return utils.collect_named_outputs(outputs_collections, scope.name, outputs)


def resnet_v2(
    inputs: Any,
    blocks: Any,
    num_classes: int | None = None,
    is_training: Any = True,
    global_pool: bool = True,
    output_stride: int | None = None,
    include_root_block: bool = True,
    reuse: Any = None,
    scope: Any = None,
) -> tuple[Tensor, resnet_utils.EndPoints]:
    """Return the output of a network of these blocks, and its layers' outputs by name."""
    return resnet_utils.network(bottleneck, True, **locals())


resnet_v2_block = functools.partial(resnet_utils.bottleneck_block, bottleneck)
resnet_v2_50, resnet_v2_101, resnet_v2_152, resnet_v2_200 = (
    resnet_utils.standard_network(resnet_v2, resnet_v2_block, depth) for depth in resnet_utils.UNITS
)
vars(resnet_v2)["default_image_size"] = 224
