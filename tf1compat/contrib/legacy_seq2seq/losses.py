"""Losses over lists of logits, and one model per bucket of lengths."""

from collections.abc import Callable
from typing import Any

from tf1compat import nn, ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor


def sequence_loss_by_example(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> Tensor:
    """Return each sequence's weighted cross-entropy."""
    if not len(logits) == len(targets) == len(weights):
        raise ValueError(f"There are {len(logits)} logits, {len(targets)} targets and {len(weights)} weights.")

    def sparse_loss(labels: Any, logits: Any) -> Tensor:
        return nn.sparse_softmax_cross_entropy_with_logits(labels=ops.reshape(labels, [-1]), logits=logits)

    loss = softmax_loss_function or sparse_loss
    with name_scope(name, "sequence_loss_by_example", [*logits, *targets, *weights]):
        total = ops.add_n([loss(labels=y, logits=x) * weight for x, y, weight in zip(logits, targets, weights)])
        return total / (ops.add_n(weights) + 1e-12) if average_across_timesteps else total


def sequence_loss(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Any = None,
    name: str | None = None,
) -> Tensor:
    """Return the weighted cross-entropy of a batch of sequences."""
    with name_scope(name, "sequence_loss", [*logits, *targets, *weights]):
        each = sequence_loss_by_example(logits, targets, weights, average_across_timesteps, softmax_loss_function)
        total = ops.reduce_sum(each)
        return total / ops.cast(ops.shape(targets[0])[0], total.dtype) if average_across_batch else total


def model_with_buckets(
    encoder_inputs: Any,
    decoder_inputs: Any,
    targets: Any,
    weights: Any,
    buckets: Any,
    seq2seq: Callable[..., Any],
    softmax_loss_function: Any = None,
    per_example_loss: bool = False,
    name: str | None = None,
) -> tuple[list[Any], list[Tensor]]:
    """Build `seq2seq` for each pair of lengths, with shared variables. Return each one's outputs and loss."""
    if len(encoder_inputs) < buckets[-1][0] or min(len(targets), len(weights)) < buckets[-1][1]:
        raise ValueError(f"The inputs, targets and weights must be as long as the last bucket, {buckets[-1]}.")
    loss = sequence_loss_by_example if per_example_loss else sequence_loss
    outputs: list[Any] = []
    losses = []
    with name_scope(name, "model_with_buckets", [*encoder_inputs, *decoder_inputs, *targets, *weights]):
        for read, written in buckets:
            with ops.variable_scope(ops.get_variable_scope(), reuse=True if outputs else None):
                outputs.append(seq2seq(encoder_inputs[:read], decoder_inputs[:written])[0])
                losses.append(
                    loss(outputs[-1], targets[:written], weights[:written], softmax_loss_function=softmax_loss_function)
                )
    return outputs, losses
