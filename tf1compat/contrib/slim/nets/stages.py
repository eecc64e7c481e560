"""What the Inception networks share: each is a table of stages, which these functions build."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tf1compat import nn, ops
from tf1compat.contrib import layers
from tf1compat.contrib.framework.argument_scopes import arg_scope
from tf1compat.graph.defaults import GraphKeys
from tf1compat.graph.nodes import Tensor

Scaler = Callable[[int], int]


class Step(NamedTuple):
    """A convolution, or without depth a pooling. The name ends with the window, unless one is given."""

    name: str
    depth: int = 0
    stride: int = 1
    padding: str = "SAME"
    window: int | None = None
    stddev: float | None = None  # of the first weights, where the `arg_scope` doesn't decide


def convolutions(*specs: Any) -> list[Any]:
    """Read "0a_1x1", 64, "0b_3x3", 96 as two plain convolutions."""
    return [Step(f"Conv2d_{label}", depth) for label, depth in zip(specs[::2], specs[1::2])]


def scaler(min_depth: int, depth_multiplier: float) -> Scaler:
    """Return the function that turns a table's depth into a layer's."""
    if depth_multiplier <= 0:
        raise ValueError(f"depth_multiplier must be positive, not {depth_multiplier}.")
    return lambda depth: max(int(depth * depth_multiplier), min_depth)


def apply_step(net: Tensor, step: Any, scaled: Scaler) -> Tensor:
    """Apply a step, a function, or a list of steps side by side."""
    if isinstance(step, list):
        return ops.concat([apply_step(net, prong, scaled) for prong in step], 3)
    if callable(step):
        return step(net)
    window = step.window or [int(size) for size in step.name[-3:].split("x")]
    options = {"stride": step.stride, "padding": step.padding, "scope": step.name}
    if step.stddev:
        options["weights_initializer"] = ops.truncated_normal_initializer(0.0, step.stddev)
    if step.depth:
        return layers.conv2d(net, scaled(step.depth), window, **options)
    return (layers.max_pool2d if step.name.startswith("Max") else layers.avg_pool2d)(net, window, **options)


def _branch(net: Tensor, index: int, steps: list[Any], scaled: Scaler) -> Tensor:
    with ops.variable_scope(f"Branch_{index}"):
        for step in steps:
            net = apply_step(net, step, scaled)
        return net


def run_stages(net: Any, stages: dict[str, Any], last: str, scaled: Scaler = int) -> tuple[Tensor, dict[str, Tensor]]:
    """Build the stages up to `last`, and return its output and everyone's. A list is a block of branches."""
    end_points = {}
    for name, stage in stages.items():
        if isinstance(stage, list):
            with ops.variable_scope(name):
                net = ops.concat([_branch(net, index, steps, scaled) for index, steps in enumerate(stage)], 3)
        else:
            net = apply_step(net, stage, scaled)
        end_points[name] = net
        if name == last:
            return net, end_points
    raise ValueError(f"No stage is named {last}; there are {', '.join(stages)}.")


def fitting_window(net: Tensor, size: int) -> list[int]:
    """Return a square window, cut down to the image if that is known to be smaller."""
    sizes = net.shape.as_list()[1:3]
    return [size, size] if None in sizes else [min(size, actual) for actual in sizes]


def averaged(net: Tensor, size: int) -> Tensor:
    """Return the last pooling."""
    rows, columns = fitting_window(net, size)
    return layers.avg_pool2d(net, [rows, columns], padding="VALID", scope=f"AvgPool_1a_{rows}x{columns}")


def class_scores(num_classes: int, squeeze: bool, net: Tensor, name: str, **options: Any) -> Tensor:
    """Return the logits at each position, or with `squeeze` at the only one."""
    net = layers.conv2d(net, num_classes, 1, activation_fn=None, normalizer_fn=None, scope=name, **options)
    return ops.squeeze(net, [1, 2], name="SpatialSqueeze") if squeeze else net


def norm_options(
    collection: str, decay: float = 0.9997, epsilon: float = 0.001, updates: Any = GraphKeys.UPDATE_OPS
) -> dict[str, Any]:
    """Return the arguments of the batch normalisations, whose statistics go into `collection`."""
    statistics = {name: [collection] for name in ("moving_mean", "moving_variance")}
    return {"decay": decay, "epsilon": epsilon, "updates_collections": updates, "variables_collections": statistics}


def training_scope(weight_decay: float, norm: dict[str, Any]) -> Any:
    """Return the `arg_scope` of the convolutions, which are normalised unless `norm` is empty."""
    with (
        arg_scope([layers.conv2d, layers.fully_connected], weights_regularizer=layers.l2_regularizer(weight_decay)),
        arg_scope(
            [layers.conv2d],
            weights_initializer=layers.variance_scaling_initializer(),
            activation_fn=nn.relu,
            normalizer_fn=layers.batch_norm if norm else None,
            normalizer_params=norm,
        ) as scope,
    ):
        return scope
