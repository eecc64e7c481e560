"""Attention mechanisms: how well a query matches each entry of a memory."""

import math
from collections.abc import Callable
from typing import Any

from tf1compat import layers, nn, ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.nn.recurrent.cell_base import input_depth, zero_state_tensors


class AttentionMechanism:
    """Maps a query and its own last state to alignments with its `values`, and its next state."""


def hardmax(logits: Any, name: str | None = None) -> Tensor:
    """Return one at each row's largest logit, and zero elsewhere."""
    with name_scope(name, "Hardmax", [logits]):
        logits = ops.convert_to_tensor(logits, name="logits")
        depth = logits.shape[-1].value or ops.shape(logits)[-1]
        return ops.one_hot(ops.argmax(logits, -1), depth, dtype=logits.dtype)


def prepare_memory(memory: Any, memory_sequence_length: Any, check_inner_dims_defined: bool = True) -> Any:
    """Return a memory with zeros past the end of each sequence."""
    memory = nest.map_structure(lambda part: ops.convert_to_tensor(part, name="memory"), memory)
    parts = nest.flatten(memory)
    if check_inner_dims_defined and not all(part.shape[2:].is_fully_defined() for part in parts):
        raise ValueError(f"A memory's sizes after batch and time must be known: {memory}")
    if memory_sequence_length is None:
        return memory
    lengths = ops.convert_to_tensor(memory_sequence_length, name="memory_sequence_length")
    mask = ops.sequence_mask(lengths, ops.shape(parts[0])[1], parts[0].dtype)

    def masked(part: Tensor) -> Tensor:
        ones = ops.ones(len(part.shape) - 2, dtypes.int32)
        return part * ops.reshape(mask, ops.concat((ops.shape(mask), ones), 0))

    return nest.map_structure(masked, memory)


def mask_score(score: Tensor, memory_sequence_length: Any, score_mask_value: Any) -> Tensor:
    """Return scores with `score_mask_value` past the end of each sequence."""
    if memory_sequence_length is None:
        return score
    check = ops.assert_positive(memory_sequence_length, message="An attention's memory cannot be empty.")
    with control_dependencies([check]):
        mask = ops.sequence_mask(memory_sequence_length, ops.shape(score)[1])
        return ops.where(mask, score, score_mask_value * ops.ones_like(score))


class BaseAttention(AttentionMechanism):
    """Holds a masked memory as values, and its projection as keys."""

    def __init__(
        self,
        query_layer: Any,
        memory: Any,
        probability_fn: Callable[[Tensor, Any], Tensor],
        memory_sequence_length: Any = None,
        memory_layer: Any = None,
        check_inner_dims_defined: bool = True,
        score_mask_value: Any = None,
        custom_key_value_fn: Any = None,
        name: str | None = None,
    ) -> None:
        if not callable(probability_fn):
            raise TypeError("probability_fn must be callable.")
        self._query_layer, self._memory_layer, self._name = query_layer, memory_layer, name
        fill = -math.inf if score_mask_value is None else score_mask_value
        self._probability_fn = lambda score, last: probability_fn(mask_score(score, memory_sequence_length, fill), last)
        with name_scope(name, "BaseAttentionMechanismInit", nest.flatten(memory)):
            self._values = prepare_memory(memory, memory_sequence_length, check_inner_dims_defined)
            self._keys = memory_layer(self._values) if memory_layer else self._values
            if custom_key_value_fn is not None:
                self._keys, self._values = custom_key_value_fn(self._keys, self._values)
            self._batch_size, self._alignments_size = (
                self._keys.shape[axis].value or ops.shape(self._keys)[axis] for axis in (0, 1)
            )
        self.dtype = self._keys.dtype.name

    # Properties, since subclasses set the private names and override the public ones.
    memory_layer = property(lambda self: self._memory_layer)
    query_layer = property(lambda self: self._query_layer)
    values = property(lambda self: self._values)
    keys = property(lambda self: self._keys)
    batch_size = property(lambda self: self._batch_size)
    alignments_size = property(lambda self: self._alignments_size)
    state_size = property(lambda self: self._alignments_size)

    def initial_alignments(self, batch_size: Any, dtype: Any) -> Tensor:
        """Return the alignments from before the first step."""
        return zero_state_tensors(self._alignments_size, batch_size, dtype)

    def initial_state(self, batch_size: Any, dtype: Any) -> Any:
        """Return the state from before the first step."""
        return self.initial_alignments(batch_size, dtype)


def luong_score(query: Tensor, keys: Tensor, scale: Any) -> Tensor:
    """Return the product of the query with each key, times a learnt gain if `scale` is set."""
    if input_depth(query.shape) != input_depth(keys.shape):
        raise ValueError(f"The query {query} and the keys {keys} must be equally deep: set num_units to match.")
    gain = ops.get_variable("attention_g", (), query.dtype, ops.ones_initializer()) if scale else None
    score = ops.squeeze(ops.matmul(ops.expand_dims(query, 1), keys, transpose_b=True), [1])
    return score if gain is None else gain * score


def bahdanau_score(processed_query: Tensor, keys: Tensor, normalize: bool) -> Tensor:
    """Return a learnt vector's product with `tanh(key + query)` for each key."""
    units, dtype = input_depth(keys.shape), processed_query.dtype
    direction = ops.get_variable("attention_v", [units], dtype)
    if not normalize:
        return ops.reduce_sum(direction * ops.tanh(keys + ops.expand_dims(processed_query, 1)), [2])
    gain = ops.get_variable("attention_g", (), dtype, ops.constant_initializer(math.sqrt(1 / units)))
    bias = ops.get_variable("attention_b", [units], dtype, ops.zeros_initializer())
    query = ops.expand_dims(processed_query, 1)
    direction = gain * direction * ops.rsqrt(ops.reduce_sum(ops.square(direction)))
    return ops.reduce_sum(direction * ops.tanh(keys + query + bias), [2])


def projection(role: str, units: Any, dtype: Any) -> Any:
    """Return the layer that maps a query or a memory to a mechanism's units."""
    return layers.Dense(units, name=f"{role}_layer", use_bias=False, dtype=dtype or dtypes.float32)


def _of_scores_only(probability_fn: Any) -> Callable[[Tensor, Any], Tensor]:
    return lambda score, _: (probability_fn or nn.softmax)(score)


class LuongAttention(BaseAttention):
    """Multiplicative attention."""

    def __init__(
        self,
        num_units: Any,
        memory: Any,
        memory_sequence_length: Any = None,
        scale: bool = False,
        probability_fn: Any = None,
        score_mask_value: Any = None,
        dtype: Any = None,
        custom_key_value_fn: Any = None,
        name: str = "LuongAttention",
    ) -> None:
        keys, options = projection("memory", num_units, dtype), (True, score_mask_value, custom_key_value_fn, name)
        super().__init__(None, memory, _of_scores_only(probability_fn), memory_sequence_length, keys, *options)
        self._num_units, self._scale = num_units, scale

    def __call__(self, query: Any, state: Any) -> tuple[Tensor, Tensor]:
        with ops.variable_scope(None, "luong_attention", [query]):
            score = luong_score(query, self._keys, self._scale)
        alignments = self._probability_fn(score, state)
        return alignments, alignments


class BahdanauAttention(BaseAttention):
    """Additive attention."""

    def __init__(
        self,
        num_units: Any,
        memory: Any,
        memory_sequence_length: Any = None,
        normalize: bool = False,
        probability_fn: Any = None,
        score_mask_value: Any = None,
        dtype: Any = None,
        custom_key_value_fn: Any = None,
        name: str = "BahdanauAttention",
    ) -> None:
        query, keys = (projection(role, num_units, dtype) for role in ("query", "memory"))
        options = True, score_mask_value, custom_key_value_fn, name
        super().__init__(query, memory, _of_scores_only(probability_fn), memory_sequence_length, keys, *options)
        self._num_units, self._normalize = num_units, normalize

    def __call__(self, query: Any, state: Any) -> tuple[Tensor, Tensor]:
        with ops.variable_scope(None, "bahdanau_attention", [query]):
            score = bahdanau_score(self.query_layer(query), self._keys, self._normalize)
        alignments = self._probability_fn(score, state)
        return alignments, alignments
