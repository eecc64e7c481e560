"""Folds each batch normalization into the weights of the layer before it, as integer inference does."""

import dataclasses
from collections.abc import Iterator

from tf1compat import nn, ops
from tf1compat.contrib.graph_editor import reroute_ts
from tf1compat.contrib.quantize.graph_matcher import GraphMatcher, MatchResult, OneofPattern, OpTypePattern
from tf1compat.contrib.quantize.quant_ops import get_quantization_step
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor

_LAYER = OpTypePattern("Conv2D|DepthwiseConv2dNative|MatMul", "layer")
_DILATED = OneofPattern([OpTypePattern("BatchToSpaceND", "dilation", [_LAYER, "*", "*"]), _LAYER])
_LAYER_OUTPUT = OneofPattern([OpTypePattern("Identity", inputs=[_DILATED]), _DILATED])

# The fused op takes images, so the output of a MatMul is reshaped before and after it.
_FUSED_INPUT = OneofPattern([OpTypePattern("Reshape", inputs=[_LAYER_OUTPUT, "*"]), _LAYER_OUTPUT])
_FUSED = OpTypePattern("FusedBatchNorm|FusedBatchNormV3", "fused", [_FUSED_INPUT, "*", "*", "*", "*"])

_RSQRT = OpTypePattern("Rsqrt", inputs=[OpTypePattern("Add|AddV2", "stabilized")])
_SCALE = OneofPattern([OpTypePattern("Mul", inputs=[_RSQRT, OpTypePattern("*", "gamma")]), _RSQRT])
_SHIFT = OpTypePattern("Sub", inputs=[OpTypePattern("*", "beta"), OpTypePattern("Mul", "scaled_mean")])
_UNFUSED = OpTypePattern("Add|AddV2", "unfused", [OpTypePattern("Mul", inputs=[_LAYER_OUTPUT, _SCALE]), _SHIFT])


@dataclasses.dataclass
class _BatchNorm:
    """A normalized layer. `updates` has the products `(moving - batch) * rate` for mean and variance, if training."""

    match: MatchResult
    output: Tensor
    gamma: Tensor | float
    beta: Tensor
    mean: Tensor
    variance: Tensor
    epsilon: Tensor | float
    updates: list[Operation]


def _find_average_updates(*statistics: Tensor) -> list[Operation]:
    """Return the Mul node of the moving average update of each statistic that has one."""
    updates = []
    for statistic in statistics:
        aliases = [statistic]
        for alias in aliases:
            aliases += [op.outputs[0] for op in alias.consumers() if op.type == "Identity"]
        differences = (
            op for alias in aliases for op in alias.consumers() if op.type == "Sub" and op.inputs[1] is alias
        )
        updates += [op for each in differences for op in each.outputs[0].consumers() if op.type == "Mul"][:1]
    return updates


def _find_fused(graph: Graph) -> Iterator[_BatchNorm]:
    for match in list(GraphMatcher(_FUSED).match_graph(graph)):
        op = match["fused"][0]
        (inputs, gamma, beta, mean, variance), output, updates = op.inputs, op.outputs[0], []
        if match["layer"][0].type == "MatMul":
            if not (reshapes := [each for each in output.consumers() if each.type == "Reshape"]):
                continue
            output = reshapes[0].outputs[0]
        if op.attrs["is_training"]:
            if len(updates := _find_average_updates(*op.outputs[1:3])) != 2:
                raise ValueError(f"Cannot fold '{op.name}': found no update of its moving mean and variance.")
            # The statistics that the fused op returns have no gradient.
            with name_scope(f"{op.name}_Fold/"):
                mean, variance = nn.moments(inputs, [0, 2, 3] if op.attrs["data_format"] == "NCHW" else [0, 1, 2])
        yield _BatchNorm(match, output, gamma, beta, mean, variance, op.attrs["epsilon"], updates)


def _find_unfused(graph: Graph) -> Iterator[_BatchNorm]:
    # As in TF, only the unfused normalizations of contrib.layers are folded.
    for match in GraphMatcher(_UNFUSED).match_ops([op for op in graph.get_operations() if "BatchNorm/" in op.name]):
        mean, (variance, epsilon) = match["scaled_mean"][0].inputs[0], match["stabilized"][0].inputs
        gamma, beta = match.get_tensor("gamma"), match["unfused"][0].inputs[1].op.inputs[0]
        output, updates = match["unfused"][0].outputs[0], _find_average_updates(mean, variance)
        yield _BatchNorm(match, output, 1.0 if gamma is None else gamma, beta, mean, variance, epsilon, updates)


def _clone_op(op: Operation, *first_inputs: Tensor) -> Tensor:
    inputs, name = [*first_inputs, *op.inputs[len(first_inputs) :]], f"{op.name.rpartition('/')[2]}_Fold"
    return op.graph.create_op(op.type, inputs, name=name, attrs=dict(op.attrs)).outputs[0]


def _compute_corrections(norm: _BatchNorm, freeze_delay: int | None) -> tuple[Tensor, Tensor, Tensor]:
    """Return the factor that scales the weights by the moving variance, and the output's factor and offset."""
    moving_mean, moving_variance = (update.inputs[0].op.inputs[0] for update in norm.updates)
    batch_scale, moving_scale = ops.rsqrt(norm.variance + norm.epsilon), ops.rsqrt(moving_variance + norm.epsilon)
    weight_factor = moving_scale / batch_scale
    output_factor, offset = ops.reciprocal(weight_factor), ops.zeros_like(weight_factor)
    if freeze_delay is not None:
        is_frozen = get_quantization_step() >= freeze_delay
        for update in norm.updates:
            update._update_input(1, ops.where_v2(is_frozen, 0.0, update.inputs[1]))
        output_factor = ops.where_v2(is_frozen, 1.0, output_factor)
        offset = ops.where_v2(is_frozen, norm.gamma * (norm.mean * batch_scale - moving_mean * moving_scale), 0.0)
    return weight_factor, output_factor, offset


def _fold_batch_norm(norm: _BatchNorm, freeze_delay: int | None) -> None:
    layer = norm.match["layer"][0]
    inputs, weights = layer.inputs
    scope = "".join(layer.name.rpartition("/")[:2])

    def align_with_weights(factor: Tensor) -> Tensor:
        return ops.reshape(factor, weights.shape[2:]) if layer.type == "DepthwiseConv2dNative" else factor

    with name_scope(f"{scope}BatchNorm_Fold/"):
        multiplier = norm.gamma * ops.rsqrt(norm.variance + norm.epsilon)
        bias = ops.subtract(norm.beta, norm.mean * multiplier, name="bias")
        corrections = _compute_corrections(norm, freeze_delay) if norm.updates else None
    with name_scope(scope):
        if corrections:
            weights = ops.multiply(align_with_weights(corrections[0]), weights, name="correction_mult")
        output = _clone_op(layer, inputs, ops.multiply(weights, align_with_weights(multiplier), name="mul_fold"))
        if dilation := norm.match.get_op("dilation"):
            output = _clone_op(dilation, output)
        if corrections:
            output = ops.add(ops.multiply(corrections[1], output, "post_conv_mul"), corrections[2], "correction_add")
        reroute_ts([ops.add(output, bias, name="add_fold")], [norm.output])


def FoldBatchNorms(graph: Graph, is_training: bool, freeze_batch_norm_delay: int | None = None) -> None:
    """Fold the normalizations of `graph`. After `freeze_batch_norm_delay` runs, training uses the moving statistics."""
    with graph.as_default():
        for norm in [*_find_fused(graph), *_find_unfused(graph)]:
            if norm.output.consumers():
                _fold_batch_norm(norm, freeze_batch_norm_delay)
