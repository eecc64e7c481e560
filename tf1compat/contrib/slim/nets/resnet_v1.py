"""The ResNets of He et al. (2015): each unit ends with its activation."""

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
    with ops.variable_scope(scope, "bottleneck_v1", [inputs]) as scope:
        if depth == utils.last_dimension(inputs.shape, 4):
            shortcut = resnet_utils.subsample(inputs, stride, "shortcut")
        else:
            shortcut = layers.conv2d(inputs, depth, [1, 1], stride=stride, activation_fn=None, scope="shortcut")
        outputs = nn.relu(shortcut + resnet_utils.residual_branch(inputs, depth, depth_bottleneck, stride, rate))
        return utils.collect_named_outputs(outputs_collections, scope.name, outputs)


def resnet_v1(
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
    return resnet_utils.network(bottleneck, False, **locals())


resnet_v1_block = functools.partial(resnet_utils.bottleneck_block, bottleneck)
resnet_v1_50, resnet_v1_101, resnet_v1_152, resnet_v1_200 = (
    resnet_utils.standard_network(resnet_v1, resnet_v1_block, depth) for depth in resnet_utils.UNITS
)
vars(resnet_v1)["default_image_size"] = 224
