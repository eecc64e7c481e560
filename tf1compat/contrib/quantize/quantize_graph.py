"""Inserts fake quantization after the weights and the activations of each layer."""

import dataclasses
import functools
from collections.abc import Callable, Iterator

from tf1compat import ops
from tf1compat.contrib.graph_editor import reroute_ts
from tf1compat.contrib.quantize import quant_ops
from tf1compat.contrib.quantize.fold_batch_norms import FoldBatchNorms
from tf1compat.contrib.quantize.graph_matcher import GraphMatcher, MatchResult, OneofPattern, OpTypePattern, Pattern
from tf1compat.graph.defaults import GraphKeys, get_default_graph, get_name_scope
from tf1compat.graph.graphs import Graph
from tf1compat.graph.nodes import Operation, Tensor

_RELU_TYPES = ("Relu", "Relu6")
_ARITHMETIC_TYPES = ("Add", "AddV2", "Mul")
_PASS_THROUGH_TYPES = ("Reshape", "Identity", "BatchToSpaceND", "SpaceToBatchND", "MaxPool", "Max")
_LAYER_TYPES = "Conv2D|MatMul|DepthwiseConv2dNative"


def _make_binary_pattern(op_types: str, operand: Pattern, name: str | None = None) -> Pattern:
    return OpTypePattern(op_types, name, [operand, "*"], ordered_inputs=False)


_VARIABLE = OpTypePattern("Variable|VariableV2")
_PARTITION = OpTypePattern("Identity", inputs=[_VARIABLE])
_STORED = OneofPattern([_PARTITION, OpTypePattern("ConcatV2", inputs=[_PARTITION, "*", "*"]), _VARIABLE])
_WEIGHTS = OneofPattern(
    [OpTypePattern("Identity", "weights", [_STORED]), OpTypePattern("ReadVariableOp|Mul", "weights")]
)
_LAYER = OpTypePattern(_LAYER_TYPES, "layer", ["*", _WEIGHTS], ordered_inputs=False)
_LAYER_OUTPUT = OneofPattern([OpTypePattern("BatchToSpaceND", inputs=[_LAYER, "*", "*"]), _LAYER])
_CORRECTED = _make_binary_pattern("Add|AddV2", _make_binary_pattern("Mul", _LAYER_OUTPUT))
_FOLDED_BIAS = _make_binary_pattern("Add|AddV2", _CORRECTED, "bias")
_BIAS = OneofPattern([_make_binary_pattern("Add|AddV2|BiasAdd", _LAYER_OUTPUT, "bias"), _FOLDED_BIAS])
_BIASED = OneofPattern([_BIAS, OpTypePattern("Identity", inputs=[_FOLDED_BIAS])])
_PREACTIVATION = OneofPattern([_BIASED, _make_binary_pattern("Add|AddV2", _BIASED, "bypass"), _LAYER])
_ACTIVATION = OpTypePattern("Relu|Relu6|Identity", "activation", [_PREACTIVATION])
_LATE_BYPASS = _make_binary_pattern("Add|AddV2", _ACTIVATION, "late_bypass")


def _get_parent_scope(name: str) -> str:
    return name.rpartition("/")[0]


def _find_layers(graph: Graph) -> Iterator[tuple[MatchResult, Operation]]:
    """Yield the longest match of each layer, and the op whose output is the layer's activation."""
    matched_layers = set()
    # The last pattern is the first half of a separable convolution.
    for pattern, output_name in [
        (_LATE_BYPASS, "activation"),
        (_ACTIVATION, "activation"),
        (_BIAS, "bias"),
        (_make_binary_pattern(_LAYER_TYPES, _LAYER_OUTPUT), "layer"),
    ]:
        for match in GraphMatcher(pattern).match_graph(graph):
            layer, output = match["layer"][0], match[output_name][0]
            consumer_types = [op.type.removesuffix("V3") for op in output.outputs[0].consumers()]
            if layer not in matched_layers and (output.type, consumer_types) != ("Identity", ["FusedBatchNorm"]):
                matched_layers.add(layer)
                yield match, output


def _is_quantized_later(tensor: Tensor) -> bool:
    return any(
        op.type.startswith("FakeQuantWithMinMax")
        or (op.type in ("Reshape", "Identity") and _is_quantized_later(op.outputs[0]))
        for op in tensor.consumers()
    )


@dataclasses.dataclass
class _Quantizer:
    """One pass over a graph. Only nodes whose names start with `scope` are affected."""

    is_training: bool
    weight_bits: int
    activation_bits: int
    symmetric: bool
    quant_delay: int | None
    scope: str
    quantized_ops: set[Operation] = dataclasses.field(default_factory=set)

    def _insert(self, scope: str, name: str, producer: Operation, quantize: Callable[..., Tensor]) -> None:
        tensor = producer.outputs[0]
        if _is_quantized_later(tensor):
            return
        consumers, prefix = tensor.consumers(), f"{scope}/{name}".removeprefix(f"{get_name_scope()}/").lstrip("/")
        options = {"is_training": self.is_training, "vars_collection": GraphKeys.GLOBAL_VARIABLES}
        result = quantized = quantize(tensor, name_prefix=prefix, **options)
        if self.quant_delay and self.quant_delay > 0:
            is_active = quant_ops.get_quantization_step() >= self.quant_delay
            result = ops.cond(is_active, lambda: quantized, lambda: tensor, name=f"{prefix}/delayed_quant")
        reroute_ts([result], [tensor], can_modify=consumers)

    def _are_consumers_in_scope(self, op: Operation) -> bool:
        return all(consumer.name.startswith(self.scope) for consumer in op.outputs[0].consumers())

    def _quantize_output(self, scope: str, name: str, producer: Operation, **options: object) -> None:
        self.quantized_ops.add(producer)
        if producer.name.startswith(self.scope):
            options = {"num_bits": self.activation_bits, "symmetric": self.symmetric, **options}
            self._insert(scope, name, producer, functools.partial(quant_ops.MovingAvgQuantize, **options))  # type: ignore[arg-type]

    def quantize_layer(self, match: MatchResult, output: Operation) -> None:
        """Quantize a layer's weights and output, and the operands and results of residual additions."""
        scope, weights, bypass = _get_parent_scope(match["layer"][0].name), match["weights"][0], match.get_op("bypass")
        if self._are_consumers_in_scope(weights):
            quantize = functools.partial(
                quant_ops.LastValueQuantize, num_bits=self.weight_bits, symmetric=self.symmetric, narrow_range=True
            )
            self._insert(scope, "weights_quant", weights, quantize)
        self._quantize_output(_get_parent_scope(scope) if bypass else scope, "act_quant", output, init_min=0.0)
        if bypass and self._are_consumers_in_scope(match["bias"][0]):
            self._quantize_output(scope, "conv_quant", match["bias"][0])
        late_bypass = match.get_op("late_bypass")
        if late_bypass and not any(op.type in _RELU_TYPES for op in late_bypass.outputs[0].consumers()):
            self._quantize_output(_get_parent_scope(late_bypass.name), "post_activation_bypass_quant", late_bypass)

    def _needs_quantization(self, op: Operation) -> bool:
        """Return whether `op` is an addition or product of a quantized tensor that no ReLU consumes alone."""
        if op in self.quantized_ops or op.type not in _ARITHMETIC_TYPES:
            return False
        if len(consumers := op.outputs[0].consumers()) == 1 and consumers[0].type in _RELU_TYPES:
            return False
        for source in (tensor.op for tensor in op.inputs):
            while source.type in _PASS_THROUGH_TYPES:
                source = source.inputs[0].op
            if source.type == "FakeQuantWithMinMaxVars" or "/delayed_quant/Merge" in source.name:
                return True
            if source.type in _ARITHMETIC_TYPES and any(self._needs_quantization(each.op) for each in source.inputs):
                return True
        return False

    def quantize_arithmetic(self, graph: Graph) -> None:
        """Quantize the additions and products between layers, such as those of a hard swish."""
        for op in graph.get_operations():
            if op.name.startswith(self.scope) and self._needs_quantization(op):
                quantize = functools.partial(quant_ops.MovingAvgQuantize, num_bits=self.activation_bits)
                self._insert(op.name, f"activation_{op.type}_quant", op, quantize)


def _rewrite_graph(graph: Graph | None, quantizer: _Quantizer, freeze_bn_delay: int | None = None) -> None:
    graph = graph or get_default_graph()
    if updates := sorted({op.type for op in graph.get_operations() if "Apply" in op.type}):
        raise ValueError(f"Training op found in graph: {updates}. Quantize the graph before calling the optimizer.")
    quantizer.scope = quantizer.scope and f"{quantizer.scope.removesuffix('/')}/"
    with graph.as_default():
        FoldBatchNorms(graph, quantizer.is_training, freeze_bn_delay)
        for match, output in list(_find_layers(graph)):
            quantizer.quantize_layer(match, output)
        quantizer.quantize_arithmetic(graph)


def experimental_create_training_graph(
    input_graph: Graph | None = None,
    weight_bits: int = 8,
    activation_bits: int = 8,
    symmetric: bool = False,
    quant_delay: int | None = 0,
    freeze_bn_delay: int | None = None,
    scope: str | None = None,
) -> None:
    """Rewrite a graph in place so that it learns its ranges, and quantizes after `quant_delay` runs."""
    quantizer = _Quantizer(True, weight_bits, activation_bits, symmetric, quant_delay, scope or "")
    _rewrite_graph(input_graph, quantizer, freeze_bn_delay)


def experimental_create_eval_graph(
    input_graph: Graph | None = None,
    weight_bits: int = 8,
    activation_bits: int = 8,
    symmetric: bool = False,
    quant_delay: int | None = None,
    scope: str | None = None,
) -> None:
    """Rewrite a graph in place so that it quantizes to the ranges that training learned."""
    _rewrite_graph(input_graph, _Quantizer(False, weight_bits, activation_bits, symmetric, quant_delay, scope or ""))


def create_training_graph(input_graph: Graph | None = None, quant_delay: int | None = 0) -> None:
    """Do `experimental_create_training_graph` with 8 bits."""
    experimental_create_training_graph(input_graph, quant_delay=quant_delay)


def create_eval_graph(input_graph: Graph | None = None) -> None:
    """Do `experimental_create_eval_graph` with 8 bits."""
    experimental_create_eval_graph(input_graph)
