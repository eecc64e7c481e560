"""Connectionist temporal classification on batch-major probabilities."""

from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.engine.state import epsilon


def _to_time_major_logits(probabilities: Any) -> Tensor:
    return ops.log(ops.transpose(probabilities, [1, 0, 2]) + epsilon())


def _to_lengths(lengths: Any) -> Tensor:
    return ops.reshape(ops.cast(lengths, dtypes.int32), [-1])


def ctc_label_dense_to_sparse(labels: Any, label_lengths: Any) -> ops.SparseTensor:
    """Return the first `label_lengths` labels of each row as a sparse tensor."""
    indices = ops.where(ops.sequence_mask(_to_lengths(label_lengths), ops.shape(labels)[1]))
    return ops.SparseTensor(indices, ops.gather_nd(labels, indices), ops.shape(labels, out_type=dtypes.int64))


def ctc_batch_cost(y_true: Any, y_pred: Any, input_length: Any, label_length: Any) -> Tensor:
    """Return each example's loss, as a column."""
    labels = ctc_label_dense_to_sparse(ops.cast(y_true, dtypes.int32), label_length)
    return ops.expand_dims(nn.ctc_loss(labels, _to_time_major_logits(y_pred), _to_lengths(input_length)), 1)


def ctc_decode(
    y_pred: Any, input_length: Any, greedy: bool = True, beam_width: int = 100, top_paths: int = 1
) -> tuple[list[Tensor], Tensor]:
    """Return the best label sequences, padded with -1, and their log probabilities."""
    logits, lengths = _to_time_major_logits(y_pred), _to_lengths(input_length)
    if greedy:
        paths, scores = nn.ctc_greedy_decoder(logits, lengths)
    else:
        paths, scores = nn.ctc_beam_search_decoder(logits, lengths, beam_width, top_paths)
    return [ops.sparse_tensor_to_dense(path, -1) for path in paths], scores
