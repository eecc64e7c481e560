"""The parts that both versions of ResNet share."""

import collections
from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib import layers
from tf1compat.contrib.framework.argument_scopes import add_arg_scope, arg_scope
from tf1compat.contrib.layers import utils
from tf1compat.graph.defaults import GraphKeys
from tf1compat.graph.nodes import Tensor

# A group of units: its scope, the function that builds a unit, and that function's keywords for each.
Block = collections.namedtuple("Block", ["scope", "unit_fn", "args"])
EndPoints = dict[str, Tensor]
UNITS = {50: (3, 4, 6, 3), 101: (3, 4, 23, 3), 152: (3, 8, 36, 3), 200: (3, 24, 36, 3)}


def subsample(inputs: Any, factor: int, scope: Any = None) -> Tensor:
    """Keep one pixel in `factor` along each spatial axis."""
    return inputs if factor == 1 else layers.max_pool2d(inputs, [1, 1], stride=factor, scope=scope)


def conv2d_same(
    inputs: Any, num_outputs: int, kernel_size: int, stride: int, rate: int = 1, scope: Any = None
) -> Tensor:
    """Convolve with padding that does not depend on the size of the image."""
    if stride > 1:
        reach = (kernel_size - 1) * rate
        margins = [reach // 2, reach - reach // 2]
        inputs = ops.pad(inputs, [[0, 0], margins, margins, [0, 0]])
    padding = "VALID" if stride > 1 else "SAME"
    return layers.conv2d(inputs, num_outputs, kernel_size, stride=stride, rate=rate, padding=padding, scope=scope)


@add_arg_scope
def stack_blocks_dense(net: Any, blocks: Any, output_stride: Any = None, outputs_collections: Any = None) -> Tensor:
    """Apply the blocks in turn. Once the total stride is `output_stride`, further strides become dilation."""
    reached, rate = 1, 1
    for block in blocks:
        with ops.variable_scope(block.scope, "block", [net]) as scope:
            for number, unit in enumerate(block.args, 1):
                with ops.variable_scope(f"unit_{number}", values=[net]):
                    if reached == output_stride:
                        net = block.unit_fn(net, rate=rate, **{**unit, "stride": 1})
                        rate *= unit.get("stride", 1)
                    else:
                        net = block.unit_fn(net, rate=1, **unit)
                        reached *= unit.get("stride", 1)
            net = utils.collect_named_outputs(outputs_collections, scope.name, net)
    if output_stride not in (None, reached):
        raise ValueError(f"The strides of these blocks cannot multiply to {output_stride}.")
    return net


def resnet_arg_scope(
    weight_decay: float = 0.0001,
    batch_norm_decay: float = 0.997,
    batch_norm_epsilon: float = 1e-05,
    batch_norm_scale: bool = True,
) -> Any:
    """Return the `arg_scope` that ResNets are trained with."""
    norm = {
        "decay": batch_norm_decay,
        "epsilon": batch_norm_epsilon,
        "scale": batch_norm_scale,
        "updates_collections": GraphKeys.UPDATE_OPS,
    }
    with (
        arg_scope(
            [layers.conv2d],
            weights_regularizer=layers.l2_regularizer(weight_decay),
            weights_initializer=layers.variance_scaling_initializer(),
            activation_fn=nn.relu,
            normalizer_fn=layers.batch_norm,
            normalizer_params=norm,
        ),
        arg_scope([layers.batch_norm], **norm),
        arg_scope([layers.max_pool2d], padding="SAME") as scope,
    ):
        return scope


def bottleneck_block(unit_fn: Any, scope: str, base_depth: int, num_units: int, stride: int) -> Block:
    """Return a block of bottleneck units, of which the last has the stride."""
    strides = [1] * (num_units - 1) + [stride]
    return Block(
        scope, unit_fn, [{"depth": 4 * base_depth, "depth_bottleneck": base_depth, "stride": s} for s in strides]
    )


def residual_branch(inputs: Any, depth: int, depth_bottleneck: int, stride: int, rate: int, **last: Any) -> Tensor:
    """Narrow, convolve and widen again. `last` holds further arguments of the widening."""
    net = layers.conv2d(inputs, depth_bottleneck, [1, 1], stride=1, scope="conv1")
    net = conv2d_same(net, depth_bottleneck, 3, stride, rate=rate, scope="conv2")
    return layers.conv2d(net, depth, [1, 1], stride=1, activation_fn=None, scope="conv3", **last)


def network(
    unit_fn: Any,
    preactivated: bool,
    inputs: Any,
    blocks: Any,
    num_classes: int | None,
    is_training: Any,
    global_pool: bool,
    output_stride: int | None,
    include_root_block: bool,
    reuse: Any,
    scope: Any,
) -> tuple[Tensor, EndPoints]:
    """Return a ResNet's output and its layers' outputs by name."""
    with ops.variable_scope(scope, "resnet_v2" if preactivated else "resnet_v1", [inputs], reuse=reuse) as opened:
        collection = opened.original_name_scope + "_end_points"
        with (
            arg_scope([layers.conv2d, unit_fn, stack_blocks_dense], outputs_collections=collection),
            arg_scope([layers.batch_norm] * (is_training is not None), is_training=is_training),
        ):
            net = inputs
            if include_root_block:
                if (output_stride or 0) % 4:
                    raise ValueError(f"output_stride must be a multiple of 4, not {output_stride}.")
                output_stride = output_stride and output_stride // 4
                with arg_scope([layers.conv2d] * preactivated, activation_fn=None, normalizer_fn=None):
                    net = conv2d_same(net, 64, 7, stride=2, scope="conv1")
                net = layers.max_pool2d(net, [3, 3], stride=2, scope="pool1")
            net = stack_blocks_dense(net, blocks, output_stride)
            if preactivated:
                net = layers.batch_norm(net, activation_fn=nn.relu, scope="postnorm")
            if global_pool:
                net = ops.reduce_mean(net, [1, 2], name="pool5", keepdims=True)
            if num_classes is not None:
                net = layers.conv2d(net, num_classes, [1, 1], activation_fn=None, normalizer_fn=None, scope="logits")
            end_points = utils.convert_collection_to_dict(collection)
            if num_classes is not None:
                end_points["predictions"] = layers.softmax(net, scope="predictions")
            return net, end_points


def standard_network(family: Any, block: Any, depth: int) -> Any:
    """Return the function that builds the published network of this depth."""
    name = f"{family.__name__}_{depth}"

    def build(
        inputs: Any,
        num_classes: int | None = None,
        is_training: Any = True,
        global_pool: bool = True,
        output_stride: int | None = None,
        reuse: Any = None,
        scope: Any = name,
    ) -> tuple[Tensor, EndPoints]:
        """Return the network's output and its layers' outputs by name."""
        blocks = [block(f"block{i + 1}", 64 << i, units, 2 if i < 3 else 1) for i, units in enumerate(UNITS[depth])]
        return family(inputs, blocks, num_classes, is_training, global_pool, output_stride, True, reuse, scope)

    build.__name__ = name
    return build
