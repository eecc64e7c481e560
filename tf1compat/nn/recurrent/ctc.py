"""Connectionist temporal classification: its loss and decoders."""

from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw


def ctc_loss(
    labels: Any,
    inputs: Any = None,
    sequence_length: Any = None,
    preprocess_collapse_repeated: bool = False,
    ctc_merge_repeated: bool = True,
    ignore_longer_outputs_than_inputs: bool = False,
    time_major: bool = True,
    logits: Any = None,
) -> Tensor:
    """Return the negative log-probability of each sequence's sparse labels. The last class is the blank."""
    if not isinstance(labels, ops.SparseTensor):
        raise TypeError(f"labels must be a SparseTensor, not {labels!r}.")
    if inputs is not None and logits is not None:
        raise ValueError("Give logits or its old name inputs, but not both.")
    logits = logits if inputs is None else inputs
    return raw.CTCLoss(
        logits if time_major else ops.transpose(logits, [1, 0, 2]),
        labels.indices,
        labels.values,
        sequence_length,
        preprocess_collapse_repeated=preprocess_collapse_repeated,
        ctc_merge_repeated=ctc_merge_repeated,
        ignore_longer_outputs_than_inputs=ignore_longer_outputs_than_inputs,
    )[0]


def dense_labels_to_sparse(dense: Any, length: Any) -> Any:
    """Return the first `length` labels of each row as a sparse tensor."""
    dense = ops.cast(dense, dtypes.int32)
    indices = ops.where(ops.sequence_mask(length, ops.shape(dense)[1]))
    return ops.SparseTensor(indices, ops.gather_nd(dense, indices), ops.shape(dense, out_type=dtypes.int64))


def ctc_loss_v2(
    labels: Any,
    logits: Any,
    label_length: Any,
    logit_length: Any,
    logits_time_major: bool = True,
    unique: Any = None,
    blank_index: Any = None,
    name: str | None = None,
) -> Tensor:
    """Return the CTC loss of dense or sparse labels, with any class as the blank. `unique` changes no result."""
    with name_scope(name, "ctc_loss_dense", [logits]):
        if not isinstance(labels, ops.SparseTensor):
            labels, blank_index = dense_labels_to_sparse(labels, label_length), blank_index or 0
        if blank_index is None:
            raise ValueError("Sparse labels need a blank_index.")
        logits = ops.convert_to_tensor(logits)
        blank = blank_index % (logits.shape[2].value or ops.shape(logits)[2])
        logits = ops.concat([logits[:, :, :blank], logits[:, :, blank + 1 :], logits[:, :, blank : blank + 1]], 2)
        values = ops.where(labels.values < blank, labels.values, labels.values - 1)
        labels = ops.SparseTensor(labels.indices, values, labels.dense_shape)
        return ctc_loss(labels, logits, ops.cast(logit_length, dtypes.int32), time_major=logits_time_major)


def ctc_greedy_decoder(inputs: Any, sequence_length: Any, merge_repeated: bool = True) -> tuple[list[Any], Tensor]:
    """Return the labels of each step's best class, in a list of one sparse tensor, and minus their logits' sum."""
    *parts, costs = raw.CTCGreedyDecoder(inputs, sequence_length, merge_repeated=merge_repeated)
    return [ops.SparseTensor(*parts)], costs


def ctc_beam_search_decoder(
    inputs: Any, sequence_length: Any, beam_width: int = 100, top_paths: int = 1, merge_repeated: bool = True
) -> tuple[list[Any], Tensor]:
    """Return the likeliest labellings that a beam search finds, as sparse tensors, and their log-probabilities."""
    *parts, scores = raw.CTCBeamSearchDecoder(
        inputs, sequence_length, beam_width=beam_width, top_paths=top_paths, merge_repeated=merge_repeated
    )
    return [ops.SparseTensor(*path) for path in zip(*parts)], scores


def ctc_beam_search_decoder_v2(
    inputs: Any, sequence_length: Any, beam_width: int = 100, top_paths: int = 1
) -> tuple[list[Any], Tensor]:
    """Search as `ctc_beam_search_decoder` does, but keep repeated labels."""
    return ctc_beam_search_decoder(inputs, sequence_length, beam_width, top_paths, merge_repeated=False)


def collapse_repeated(labels: Any, seq_length: Any, name: str | None = None) -> tuple[Tensor, Tensor]:
    """Return padded labels with each run cut to one label, and their new lengths."""
    with name_scope(name, "collapse_repeated_labels", [labels, seq_length]):
        labels, lengths = ops.convert_to_tensor(labels), ops.convert_to_tensor(seq_length)
        changes = ops.concat(
            [ops.ones_like(labels[:, :1], dtypes.bool), ops.not_equal(labels[:, 1:], labels[:, :-1])], 1
        )
        kept = changes & ops.sequence_mask(lengths, ops.shape(labels)[1])
        counts = ops.reduce_sum(ops.cast(kept, lengths.dtype), 1)
        slots = ops.sequence_mask(counts)
        shape = ops.shape(slots, out_type=dtypes.int64)
        return ops.scatter_nd(ops.where(slots), ops.boolean_mask(labels, kept), shape), counts


def ctc_unique_labels(labels: Any, name: str | None = None) -> list[Tensor]:
    """Return each row's distinct labels, padded with zeros, and where each label is among them."""

    def distinct(row: Tensor) -> list[Tensor]:
        values, places = ops.unique(row)
        padded = ops.pad(values, [[0, ops.size(places) - ops.size(values)]])
        return [ops.cast(padded, dtypes.int64), places]

    with name_scope(name, "ctc_unique_labels", [labels]):
        return ops.map_fn(distinct, ops.convert_to_tensor(labels), [dtypes.int64, dtypes.int32])
