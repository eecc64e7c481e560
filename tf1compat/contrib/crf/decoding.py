"""The best tag sequence under a linear-chain conditional random field."""

from typing import Any

import numpy as np

from tf1compat import nn, ops
from tf1compat.contrib.crf.scores import TransitionCell, by_length, first_step, later_steps, transition_counts
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.recurrent.cell_base import RNNCell, UnitSizes


def viterbi_decode(score: Any, transition_params: Any) -> tuple[list[Any], Any]:
    """Return the best tags for one sequence, and their score. It works on NumPy arrays."""
    score = np.asarray(score)
    best, choices = score[0], []
    for potentials in score[1:]:
        paths = best[:, None] + transition_params
        best = (potentials + paths.max(0)).astype(score.dtype)
        choices.append(paths.argmax(0).astype(np.int32))
    tags = [best.argmax()]
    for choice in reversed(choices):
        tags.append(choice[tags[-1]])
    return tags[::-1], best.max()


class CrfDecodeForwardRnnCell(TransitionCell):
    """One step of Viterbi's algorithm. It outputs the best earlier tag for each tag."""

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        paths = self._paths(state)
        best = inputs + ops.reduce_max(paths, [1])
        return ops.cast(ops.argmax(paths, 1), dtypes.int32), best


class CrfDecodeBackwardRnnCell(UnitSizes, RNNCell):
    """One step back along the best path."""

    _num_units = 1

    def __init__(self, num_tags: Any) -> None:
        super().__init__()
        self._num_tags = num_tags

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        tags = ops.squeeze(state, [1])
        earlier = ops.expand_dims(ops.gather_nd(inputs, ops.stack([ops.range(ops.shape(inputs)[0]), tags], 1)), -1)
        return earlier, earlier


def crf_decode(potentials: Any, transition_params: Any, sequence_length: Any) -> tuple[Tensor, Tensor]:
    """Return the best tags for a batch of sequences, and their scores."""

    def single() -> tuple[Tensor, Tensor]:
        scores = ops.squeeze(potentials, [1])
        tags, best = ops.expand_dims(ops.argmax(scores, 1), 1), ops.reduce_max(scores, 1)
        return ops.cast(tags, dtypes.int32), best

    def several() -> tuple[Tensor, Tensor]:
        forward, first, rest = (
            CrfDecodeForwardRnnCell(transition_params),
            first_step(potentials),
            later_steps(potentials),
        )
        counts = transition_counts(ops.convert_to_tensor(sequence_length))
        choices, scores = nn.dynamic_rnn(forward, rest, counts, first, dtypes.int32)
        choices = ops.reverse_sequence(choices, counts, 1, 0)
        last = ops.expand_dims(ops.cast(ops.argmax(scores, 1), dtypes.int32), -1)
        earlier, _ = nn.dynamic_rnn(CrfDecodeBackwardRnnCell(forward.state_size), choices, counts, last)
        backwards = ops.concat([last, ops.squeeze(earlier, [2])], 1)
        return ops.reverse_sequence(backwards, sequence_length, 1, 0), ops.reduce_max(scores, 1)

    return by_length(potentials, single, several)
