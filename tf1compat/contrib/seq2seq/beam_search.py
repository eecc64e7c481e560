"""Beam search. The cell sees `batch * beam` rows, and everything else has the shape [batch, beam, ...]."""

import collections
import math
from typing import Any

from tf1compat import nn, ops
from tf1compat.contrib.seq2seq.attention_cell import AttentionWrapperState
from tf1compat.contrib.seq2seq.decoding import Decoder, check_cell_and_layer
from tf1compat.contrib.seq2seq.helpers import embedder, of_rank
from tf1compat.graph import dtypes, nest
from tf1compat.graph.constant_folding import constant_value
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.ops.raw_ops import raw

BeamSearchDecoderState = collections.namedtuple(
    "BeamSearchDecoderState", "cell_state log_probs finished lengths accumulated_attention_probs"
)
BeamSearchDecoderOutput = collections.namedtuple("BeamSearchDecoderOutput", "scores predicted_ids parent_ids")
FinalBeamSearchDecoderOutput = collections.namedtuple(
    "FinalBeamSearchDecoderOutput", "predicted_ids beam_search_decoder_output"
)


def gather_tree(step_ids: Any, parent_ids: Any, max_sequence_lengths: Any, end_token: Any, name: Any = None) -> Tensor:
    """Return the tokens of each last beam, traced back through its parents, as [time, batch, beam]."""
    return raw.GatherTree(step_ids, parent_ids, max_sequence_lengths, end_token, name=name)


def tile_batch(t: Any, multiplier: int, name: str | None = None) -> Any:
    """Return each tensor of a structure with every row repeated `multiplier` times."""

    def tiled(value: Any) -> Tensor:
        tensor = ops.convert_to_tensor(value, name="t")
        shape = ops.shape(tensor)
        if not tensor.shape.ndims:
            raise ValueError(f"tile_batch needs a known rank of at least 1, but got {tensor}.")
        copies = ops.tile(ops.expand_dims(tensor, 1), [1, multiplier] + [1] * (tensor.shape.ndims - 1))
        rows = ops.reshape(copies, ops.concat(([shape[0] * multiplier], shape[1:]), 0))
        known = tensor.shape[0].value
        rows.set_shape(TensorShape([known and known * multiplier]).concatenate(tensor.shape[1:]))
        return rows

    with name_scope(name, "tile_batch", nest.flatten(t)):
        return nest.map_structure(tiled, t)


def _has_axes(value: Any, count: int) -> bool:
    if isinstance(value, ops.TensorArray):
        return False
    if value.shape.ndims is None:
        raise ValueError(f"Beam search needs to know the rank of each part of the state, but not of {value}.")
    return value.shape.ndims >= count


def _is_zero(weight: Any) -> bool:
    return bool(constant_value(ops.convert_to_tensor(weight)) == 0)


def _mean_alignments(state: Any) -> Tensor:
    """Return a step's alignments, averaged over the mechanisms of each attention cell and then over those cells."""
    layers = [state] if isinstance(state, AttentionWrapperState) or not isinstance(state, tuple) else state
    found = [nest.flatten(layer.alignments) for layer in layers if isinstance(layer, AttentionWrapperState)]
    if not found:
        raise ValueError("A coverage penalty needs a cell with attention.")
    return ops.add_n([ops.add_n(heads) / len(heads) for heads in found]) / len(found)


class BeamSearchDecoder(Decoder):
    """Keeps the `beam_width` best sequences. The state and any memory must have been through `tile_batch`."""

    def __init__(
        self,
        cell: Any,
        embedding: Any,
        start_tokens: Any,
        end_token: Any,
        initial_state: Any,
        beam_width: int,
        output_layer: Any = None,
        length_penalty_weight: Any = 0.0,
        coverage_penalty_weight: Any = 0.0,
        reorder_tensor_arrays: bool = True,
    ) -> None:
        check_cell_and_layer(cell, output_layer)
        self._cell, self._output_layer, self._embedding_fn = cell, output_layer, embedder(embedding)
        self._beam_width, self._reorder_tensor_arrays = beam_width, reorder_tensor_arrays
        self._length_penalty_weight = None if _is_zero(length_penalty_weight) else length_penalty_weight
        self._coverage_penalty_weight = None if _is_zero(coverage_penalty_weight) else coverage_penalty_weight
        start_tokens = of_rank(start_tokens, 1, "start_tokens", dtypes.int32)
        self._end_token = of_rank(end_token, 0, "end_token", dtypes.int32)
        self._batch_size = ops.size(start_tokens)
        self._known = TensorShape([start_tokens.shape[0], constant_value(ops.convert_to_tensor(beam_width))])
        self._initial_cell_state = self._split(initial_state)
        self._start_tokens = ops.tile(ops.expand_dims(start_tokens, 1), [1, beam_width])
        self._start_inputs = self._embedding_fn(self._start_tokens)

    @property
    def batch_size(self) -> Any:
        return self._batch_size

    @property
    def tracks_own_finished(self) -> bool:
        return True

    @property
    def output_size(self) -> Any:
        return BeamSearchDecoderOutput(*[self._known[1:]] * 3)

    @property
    def output_dtype(self) -> Any:
        return BeamSearchDecoderOutput(nest.flatten(self._initial_cell_state)[0].dtype, dtypes.int32, dtypes.int32)

    def _regrouped(self, structure: Any, axes: int, leading: list[Any], known: TensorShape) -> Any:
        def regroup(x: Any) -> Any:
            if not _has_axes(x, axes):
                return x
            result = ops.reshape(x, ops.concat([leading, ops.shape(x)[axes:]], 0))
            result.set_shape(known.concatenate(x.shape[axes:]))
            return result

        return nest.map_structure(regroup, structure)

    def _split(self, structure: Any) -> Any:
        return self._regrouped(structure, 1, [self._batch_size, self._beam_width], self._known)

    def _merge(self, structure: Any) -> Any:
        rows = TensorShape([self._known.num_elements()])
        return self._regrouped(structure, 2, [self._batch_size * self._beam_width], rows)

    def initialize(self, name: str | None = None) -> Any:
        # Only the first beam is alive at the start, or all would choose alike.
        first, dtype = ops.zeros([self._batch_size], dtypes.int32), self.output_dtype.scores
        finished = ops.one_hot(first, self._beam_width, False, True, dtype=dtypes.bool)
        log_probs = ops.one_hot(first, self._beam_width, ops.constant(0, dtype), ops.constant(-math.inf, dtype))
        lengths = ops.zeros_like(finished, dtypes.int64)
        covered = () if self._coverage_penalty_weight is None else _mean_alignments(self._initial_cell_state)
        state = BeamSearchDecoderState(self._initial_cell_state, log_probs, finished, lengths, covered)
        return finished, self._start_inputs, state

    def _penalised(self, log_probs: Tensor, ending: Tensor, state: Any, covered: Any) -> Tensor:
        """Return the scores of all continuations, with the penalties of Wu et al., 2016."""
        scores, dtype, finished = log_probs, log_probs.dtype, ops.cast(state.finished, log_probs.dtype)[:, :, None]
        if self._length_penalty_weight is not None:
            lengths = ops.cast(state.lengths, dtype)[:, :, None] + (1 - ending) * (1 - finished)
            weight = ops.cast(self._length_penalty_weight, dtype)
            scores /= (5 + lengths) ** weight / 6**weight
        if self._coverage_penalty_weight is not None:
            attended = ops.where(ops.equal(covered, 0), ops.ones_like(covered), ops.minimum(covered, 1))
            scores += ops.reduce_sum(ops.log(attended), 2, keepdims=True) * finished * self._coverage_penalty_weight
        return scores

    def _advance(self, logits: Tensor, cell_state: Any, state: Any) -> tuple[Any, Any]:
        dtype, vocabulary = logits.dtype, logits.shape[-1].value or ops.shape(logits)[-1]
        ending, unfinished = ops.one_hot(self._end_token, vocabulary, dtype=dtype), ~state.finished
        # A finished beam can only go on with the end token, which costs it nothing.
        steps = ops.where_v2(unfinished[:, :, None], nn.log_softmax(logits), (1 - ending) * dtype.min)
        log_probs, covered = state.log_probs[:, :, None] + steps, state.accumulated_attention_probs
        if self._coverage_penalty_weight is not None:
            covered += _mean_alignments(cell_state) * ops.cast(unfinished, dtype)[:, :, None]
        flat = [self._batch_size, -1]
        scores, best = nn.top_k(ops.reshape(self._penalised(log_probs, ending, state, covered), flat), self._beam_width)
        tokens, parents = best % vocabulary, best // vocabulary

        def inherited(x: Any, indices: Tensor = parents) -> Any:
            if not _has_axes(x, 2):
                return x
            chosen = ops.gather(x, indices, batch_dims=1)
            chosen.set_shape(self._known.concatenate(x.shape[2:]))
            return chosen

        following = BeamSearchDecoderState(
            cell_state=nest.map_structure(inherited, cell_state),
            log_probs=inherited(ops.reshape(log_probs, flat), best),
            finished=inherited(state.finished) | ops.equal(tokens, self._end_token),
            lengths=inherited(state.lengths + ops.cast(unfinished, dtypes.int64)),
            accumulated_attention_probs=nest.map_structure(inherited, covered),
        )
        return BeamSearchDecoderOutput(scores, tokens, parents), following

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> Any:
        with name_scope(name, "BeamSearchDecoderStep"):
            outputs, cell_state = self._split(self._cell(self._merge(inputs), self._merge(state.cell_state)))
            logits = outputs if self._output_layer is None else self._output_layer(outputs)
            output, state = self._advance(logits, cell_state, state)
            return output, state, self._embedding_fn(output.predicted_ids), state.finished

    def _traced_back(self, value: Any, parents: Tensor, lengths: Tensor, longest: Tensor) -> Any:
        """Return an array with a row per step and beam as a tensor whose rows follow the last beams' ancestry."""
        if not isinstance(value, ops.TensorArray) or not value.element_shape.ndims:
            return value
        if self._known[0].value is not None and value.element_shape[:2].is_fully_defined():
            return value  # TF takes such an array for one that is not laid out by beam, and callers stack it.
        stack, shape = value.stack(), ops.shape(parents)
        own = ops.broadcast_to(ops.range(self._beam_width), shape)
        alive = ops.transpose(ops.sequence_mask(lengths, shape[0]), [2, 0, 1])
        sources = ops.where(alive, gather_tree(own, parents, longest, self._beam_width), own)
        rows = ops.gather(ops.reshape(stack, ops.concat([shape, [-1]], 0)), sources, batch_dims=2)
        return ops.reshape(rows, ops.shape(stack))

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> Any:
        lengths, parents = final_state.lengths, outputs.parent_ids
        longest = ops.cast(ops.reduce_max(lengths, 1), dtypes.int32)
        tokens = gather_tree(outputs.predicted_ids, parents, longest, self._end_token)
        if self._reorder_tensor_arrays:
            traced = nest.map_structure(
                lambda x: self._traced_back(x, parents, lengths, longest), final_state.cell_state
            )
            final_state = final_state._replace(cell_state=traced)
        return FinalBeamSearchDecoderOutput(tokens, outputs), final_state
