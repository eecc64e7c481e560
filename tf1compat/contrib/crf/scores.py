"""The scores and likelihoods of tag sequences under a linear-chain conditional random field."""

from collections.abc import Callable
from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.engine.phases import smart_cond
from tf1compat.nn.recurrent.cell_base import RNNCell, UnitSizes


def by_length(inputs: Tensor, single: Callable[[], Any], several: Callable[[], Any]) -> Any:
    """Choose by whether the sequences have just one step, which leaves no transitions to loop over."""
    return smart_cond(ops.equal(inputs.shape[1].value or ops.shape(inputs)[1], 1), single, several)


def first_step(inputs: Any) -> Tensor:
    """Return the first step of each sequence."""
    return ops.squeeze(ops.slice(inputs, [0, 0, 0], [-1, 1, -1]), [1])


def later_steps(inputs: Any) -> Tensor:
    """Return all steps but the first."""
    return ops.slice(inputs, [0, 1, 0], [-1, -1, -1])


def transition_counts(lengths: Tensor) -> Tensor:
    """Return how many transitions sequences of these lengths have."""
    return ops.maximum(ops.constant(0, lengths.dtype), lengths - 1)


def _zero_if_empty(scores: Tensor, lengths: Any) -> Tensor:
    return ops.where(ops.less_equal(lengths, 0), ops.zeros_like(scores), scores)


class TransitionCell(UnitSizes, RNNCell):
    """A cell whose state is a score for each tag."""

    def __init__(self, transition_params: Any) -> None:
        super().__init__()
        self._transition_params = ops.expand_dims(transition_params, 0)
        self._num_units = self._transition_params.shape[1].value

    def _paths(self, state: Any) -> Tensor:
        """Return the scores by sequence, last tag and next tag."""
        return ops.expand_dims(state, 2) + self._transition_params


class CrfForwardRnnCell(TransitionCell):
    """One step of the forward algorithm."""

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        scores = inputs + ops.reduce_logsumexp(self._paths(state), [1])
        return scores, scores


def crf_unary_score(tag_indices: Any, sequence_lengths: Any, inputs: Any) -> Tensor:
    """Return the sum of each sequence's potentials at its tags."""
    batch, steps, tags = (ops.shape(inputs)[axis] for axis in range(3))
    flat = ops.reshape(inputs, [-1])
    starts = ops.expand_dims(ops.range(batch) * steps * tags, 1) + ops.expand_dims(ops.range(steps) * tags, 0)
    if tag_indices.dtype == dtypes.int64:
        starts = ops.cast(starts, dtypes.int64)
    chosen = ops.reshape(ops.gather(flat, ops.reshape(starts + tag_indices, [-1])), [batch, steps])
    return ops.reduce_sum(chosen * ops.sequence_mask(sequence_lengths, ops.shape(tag_indices)[1], flat.dtype), 1)


def crf_binary_score(tag_indices: Any, sequence_lengths: Any, transition_params: Any) -> Tensor:
    """Return the sum of the scores of each sequence's transitions."""
    count = ops.shape(tag_indices)[1] - 1
    earlier, later = (ops.slice(tag_indices, [0, start], [-1, count]) for start in (0, 1))
    pairs = earlier * int(transition_params.shape[0]) + later
    chosen = ops.gather(ops.reshape(transition_params, [-1]), pairs)
    mask = ops.sequence_mask(sequence_lengths, ops.shape(tag_indices)[1], chosen.dtype)
    return ops.reduce_sum(chosen * ops.slice(mask, [0, 1], [-1, -1]), 1)


def crf_sequence_score(inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any) -> Tensor:
    """Return the unnormalised score of each tag sequence."""

    def single() -> Tensor:
        batch = ops.shape(inputs, out_type=tag_indices.dtype)[0]
        rows = ops.reshape(ops.range(batch, dtype=tag_indices.dtype), [-1, 1])
        scores = ops.gather_nd(ops.squeeze(inputs, [1]), ops.concat([rows, tag_indices], 1))
        return _zero_if_empty(scores, sequence_lengths)

    def several() -> Tensor:
        unary = crf_unary_score(tag_indices, sequence_lengths, inputs)
        return unary + crf_binary_score(tag_indices, sequence_lengths, transition_params)

    return by_length(inputs, single, several)


def crf_log_norm(inputs: Any, sequence_lengths: Any, transition_params: Any) -> Tensor:
    """Return the logarithm of the summed exponentiated scores of all tag sequences."""
    first = first_step(inputs)

    def total(scores: Tensor) -> Tensor:
        return _zero_if_empty(ops.reduce_logsumexp(scores, [1]), sequence_lengths)

    def several() -> Tensor:
        rest, cell = later_steps(inputs), CrfForwardRnnCell(transition_params)
        return total(nn.dynamic_rnn(cell, rest, transition_counts(ops.convert_to_tensor(sequence_lengths)), first)[1])

    return by_length(inputs, lambda: total(first), several)


def crf_multitag_sequence_score(inputs: Any, tag_bitmap: Any, sequence_lengths: Any, transition_params: Any) -> Tensor:
    """Return the joint score of all tag sequences that `tag_bitmap` allows."""
    allowed = ops.where(tag_bitmap, inputs, ops.fill(ops.shape(inputs), float("-inf")))
    return by_length(
        inputs,
        lambda: ops.reduce_logsumexp(allowed, [1, 2]),
        lambda: crf_log_norm(allowed, sequence_lengths, transition_params),
    )


def crf_log_likelihood(
    inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any = None
) -> tuple[Tensor, Any]:
    """Return each tag sequence's log-likelihood, and the transition scores: a new variable unless they are given."""
    if transition_params is None:
        transition_params = ops.get_variable("transitions", [inputs.shape[2].value] * 2)
    scores = crf_sequence_score(inputs, tag_indices, sequence_lengths, transition_params)
    return scores - crf_log_norm(inputs, sequence_lengths, transition_params), transition_params
